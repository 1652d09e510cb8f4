// No raw representation holds both.
// phases: escape unbox
// count: Phi[Tagged], 1 => 1
function f(n) { return n & 1 ? 1 : 'even'; }
for (let i = 0; i < 4; i++) f(i);
%OptimizeFunctionOnNextCall(f);
print(f(0), f(1));
