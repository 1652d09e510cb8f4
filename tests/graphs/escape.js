// phases: eliminate escape
function Box(x) { this.x = x; }
function f(n) { return new Box(n).x + 1; }
for (let i = 0; i < 4; i++) f(2);
%OptimizeFunctionOnNextCall(f);
print(f(2));
