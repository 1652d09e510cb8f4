// `i` may equal the greatest int32.
// phases: deduplicate ranges
// count: CheckedInt32, 1 => 1
// exits: 1
function f(i, n) { return i <= n ? i + 1 : 0; }
for (let i = 0; i < 4; i++) f(i, 2);
%OptimizeFunctionOnNextCall(f);
print(f(2 ** 31 - 1, 2 ** 31 - 1));
