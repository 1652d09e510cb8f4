// The shift brings the high bits of the product down.
// phases: propagate narrow
// count: CheckedBigInt[Multiply], 1 => 1
function f(a, b) { return BigInt.asUintN(64, (a * b) >> 32n); }
for (let i = 0; i < 4; i++) f(1n, 2n);
%OptimizeFunctionOnNextCall(f);
print(f(-(3n ** 40n), 5n ** 27n));
