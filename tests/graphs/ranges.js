// phases: deduplicate ranges
function f(n) { return (n & 255) + 1; }
for (let i = 0; i < 4; i++) f(300);
%OptimizeFunctionOnNextCall(f);
print(f(300));
