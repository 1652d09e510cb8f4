// Once code is invalid, only its frames keep it alive. New code must not get its memory before
// they have returned.
var step = 1;

function churn() {
  step++;
  for (let round = 0; round < 20; round++) {
    const fresh = new Function("n", `let sum = ${round}; while (n--) sum += [n, n].length; return sum;`);
    for (let call = 0; call < 30; call++) fresh(50);
    const litter = [];
    for (let index = 0; index < 100; index++) litter.push(new Array(2000).fill(index));
  }
  return 0;
}

function descend(depth, atBottom) {
  const before = step;
  const below = depth % 4 === 3 ? Reflect.apply(descend, null, [depth - 1, atBottom])
    : depth > 0 ? descend(depth - 1, atBottom) : atBottom();
  return below + before + step;
}

for (let round = 0; round < 2; round++) {
  let sum = 0;
  for (let turn = 0; turn < 2000; turn++) sum += descend(9, () => 0);
  console.log(sum, descend(9, churn));
}
