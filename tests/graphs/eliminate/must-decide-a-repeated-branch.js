// The inner test is known inside the outer one.
// phases: inlined eliminate
// count: Branch, 2 => 1
function sign(n) { return n < 0 ? -1 : 1; }
function f(n) { return n < 0 ? sign(n) : 0; }
for (let i = 0; i < 4; i++) f(i - 2), sign(i - 2);
%OptimizeFunctionOnNextCall(f);
print(f(-3), f(3));
