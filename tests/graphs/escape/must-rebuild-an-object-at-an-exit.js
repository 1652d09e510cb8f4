// The sum overflows, and the interpreter then needs the object with its latest field.
// phases: eliminate escape
// count: Allocate, 1 => 0
// exits: 1
function f(n) {
  const box = { x: 0 };
  box.x = n;
  const sum = n + n;
  return sum + box.x;
}
for (let i = 0; i < 4; i++) f(2);
%OptimizeFunctionOnNextCall(f);
print(f(2 ** 30));
