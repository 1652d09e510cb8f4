// As an int32, `true` would come back as 1.
// phases: escape unbox
// count: Phi[Tagged], 1 => 1
function f(n) { return n & 1 ? 1 : true; }
for (let i = 0; i < 4; i++) f(i);
%OptimizeFunctionOnNextCall(f);
print(f(0), f(1));
