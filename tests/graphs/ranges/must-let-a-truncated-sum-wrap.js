// Only the low bits are used, so the overflow in the last call causes no exit.
// phases: deduplicate ranges
// count: CheckedInt32, 2 => 0
function f(a, b) { return (a + b + b) | 0; }
for (let i = 0; i < 4; i++) f(1, 2);
%OptimizeFunctionOnNextCall(f);
print(f(2 ** 31 - 1, 2 ** 31 - 1));
