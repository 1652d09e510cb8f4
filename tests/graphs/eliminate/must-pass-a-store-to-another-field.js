// A store to `y` cannot change `x`, whatever the object.
// phases: inlined eliminate
// count: Load[.x, 2 => 1
function f(a, b) {
  const first = a.x;
  b.y = 5;
  return first + a.x;
}
for (let i = 0; i < 4; i++) f({ x: 1, y: 2 }, { x: 3, y: 4 });
%OptimizeFunctionOnNextCall(f);
print(f({ x: 1, y: 2 }, { x: 3, y: 4 }));
