// The mask keeps the index inside the array.
// phases: deduplicate ranges
// count: Check[out-of-bounds], 1 => 0
function f(n) { return [5, 6, 7, 8][n & 3]; }
for (let i = 0; i < 4; i++) f(i);
%OptimizeFunctionOnNextCall(f);
print(f(6));
