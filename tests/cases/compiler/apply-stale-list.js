// `apply` reads the list as it is now, although another target of the same site changes it.
function sum(a, b) { return a + b; }
const bump = { apply(_, list) { list[0]++; return 0; } };
function run(targets) {
  const list = [1, 2];
  let total = 0;
  for (const target of targets) total += target.apply(null, list);
  return total;
}
for (let i = 0; i < 20000; i++) run([sum, sum, sum, bump, sum]);
console.log(run([sum, bump, sum, bump, sum]));
