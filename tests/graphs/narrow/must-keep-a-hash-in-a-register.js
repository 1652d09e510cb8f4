// No turn of the loop makes a BigInt.
// phases: propagate narrow
// count: CheckedBigInt[, 2 => 0
// count: Phi[Word], 0 => 1
function f(h, n) {
  for (let i = 0; i < n; i++) h = BigInt.asUintN(64, (h ^ BigInt(i)) * 1099511628211n);
  return h;
}
for (let i = 0; i < 4; i++) f(1n, 2);
%OptimizeFunctionOnNextCall(f);
print(f(2n ** 64n - 1n, 9));
