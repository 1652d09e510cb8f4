// Which of the two is read is not known.
// phases: eliminate escape
// count: Allocate, 2 => 2
function f(n) {
  const box = n & 1 ? { x: 1 } : { x: 2 };
  return box.x;
}
for (let i = 0; i < 4; i++) f(i);
%OptimizeFunctionOnNextCall(f);
print(f(0), f(1));
