// The interpreter takes over after the store, and needs the whole product.
// phases: propagate narrow
// count: CheckedBigInt[, 1 => 0
// exits: 1
function f(a, b, o) {
  const product = a * b;
  o.low = product & 0xffn;
  return o.isWhole ? String(product) : o.low;
}
for (let i = 0; i < 4; i++) f(1n, 2n, { low: 0n, isWhole: false });
%OptimizeFunctionOnNextCall(f);
print(f(-(3n ** 50n), 2n ** 64n - 1n, { low: 0n, isWhole: true }));
