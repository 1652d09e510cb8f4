// The product can pass 2^53, where JavaScript rounds before it truncates.
// phases: deduplicate ranges
// count: CheckedInt32[Multiply], 1 => 1
// exits: 1
function f(a, b) { return (a * b) | 0; }
for (let i = 0; i < 4; i++) f(2, 3);
%OptimizeFunctionOnNextCall(f);
print(f(2 ** 31 - 1, 2 ** 31 - 1));
