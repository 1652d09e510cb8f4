// The product is small, but zero times a negative number is no int32.
// phases: deduplicate ranges
// count: CheckedInt32[Multiply], 1 => 1
// exits: 1
function f(n) { return (n & 7) * -2; }
for (let i = 0; i < 4; i++) f(3);
%OptimizeFunctionOnNextCall(f);
print(Object.is(f(8), -0));
