// The object is only read.
// phases: eliminate escape
// count: Allocate, 1 => 0
function Box(x) { this.x = x; }
function f(n) { return new Box(n).x + 1; }
for (let i = 0; i < 4; i++) f(2);
%OptimizeFunctionOnNextCall(f);
print(f(2));
