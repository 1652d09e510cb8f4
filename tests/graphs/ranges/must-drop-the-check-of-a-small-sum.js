// A byte and 1 cannot overflow.
// phases: deduplicate ranges
// count: CheckedInt32, 1 => 0
function f(n) { return (n & 255) + 1; }
for (let i = 0; i < 4; i++) f(300);
%OptimizeFunctionOnNextCall(f);
print(f(300));
