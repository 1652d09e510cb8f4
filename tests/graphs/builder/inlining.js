// phases: built inlined
function leaf(x) { return x | 1; }
function middle(x) { return leaf(x) + opaque(x); }
function opaque(x) { return x; }
%NeverOptimizeFunction(opaque);
let turn = 0;
function f(n) { return middle(n); }
for (let i = 0; i < 4; i++) f(turn++);
%OptimizeFunctionOnNextCall(f);
print(f(turn++));
