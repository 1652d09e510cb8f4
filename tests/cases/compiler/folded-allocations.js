// Cells that are allocated together, among survivors that leave free runs of every length.
const node = (left, right) => ({ left, right });
const kept = [];
function grow(i) {
  const tree = node(node(i, i + 0.5), node(node(null, i), 'leaf'));
  return [tree, tree.left, tree.right][i % 3];
}
for (let i = 0; i < 120000; i++) {
  const part = grow(i);
  if (i % 7 === 0) kept[(i * 31) % 4001] = part;
}
// Only the frame holds these two while others are allocated.
function hold(i) {
  const pair = [node(i, 1), node(i, 2)];
  const first = node(i, 3), second = node(i, 4);
  kept[4001] = node(first, null);
  for (let k = 0; k < 4; k++) kept[4002] = [k, pair, k];
  kept[4003] = second;
}
for (let i = 0; i < 30000; i++) hold(i);
kept[4002] = 0;
const weigh = tree => (typeof tree === 'object' && tree ? weigh(tree.left) + weigh(tree.right) : +tree || 1);
console.log(kept.reduce((total, tree) => total + weigh(tree), 0));
