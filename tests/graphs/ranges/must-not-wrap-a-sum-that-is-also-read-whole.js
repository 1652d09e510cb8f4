// One use truncates the sum, and the other does not.
// phases: deduplicate ranges
// count: CheckedInt32[Add], 1 => 1
// exits: 1
function f(a, b) {
  const sum = a + b;
  return sum & 1 ? 0 : sum;
}
for (let i = 0; i < 4; i++) f(i, 2);
%OptimizeFunctionOnNextCall(f);
print(f(2 ** 30, 2 ** 30));
