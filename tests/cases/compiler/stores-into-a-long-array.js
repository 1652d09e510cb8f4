// A long, old array is remembered slot by slot. Each young object must outlive the collections
// that follow its store, also when the array moves its elements in between.
const list = Array(20000).fill(null);
const churn = () => { for (let i = 0; i < 40; i++) globalThis.garbage = Array(9000).fill(i); };
const store = (index, id) => { list[index] = { id, name: 'n' + id }; };
const checksum = () => list.reduce((sum, it, at) => it ? (sum * 31 + it.id + it.name.length + at) | 0 : sum, 0);

const changes = [
  () => {},
  () => list.shift(),
  () => list.splice(5, 3),
  () => list.splice(19000, 3),
  () => list.copyWithin(100, 0, 9000),
  () => list.reverse(),
  () => list.unshift(null),
  () => { for (let i = 0; i < 3000; i++) store(i * 6, i); },
];
for (const [round, change] of changes.entries()) {
  churn();
  for (let i = 0; i < 150; i++) store(i * 131 + round, i + round);
  change();
  churn();
  console.log(round, list.length, checksum());
}
