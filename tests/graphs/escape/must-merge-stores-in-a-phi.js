// The field has another value on each path.
// phases: eliminate escape
// count: Allocate, 1 => 0
// count: Phi, 0 => 1
function f(n) {
  const box = { x: 1 };
  if (n & 1) box.x = n;
  return box.x;
}
for (let i = 0; i < 4; i++) f(i);
%OptimizeFunctionOnNextCall(f);
print(f(4), f(5));
