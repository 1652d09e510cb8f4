// The two parameters may be one object, and in the last call they are.
// phases: inlined eliminate
// count: Load[.x, 2 => 2
function f(a, b) {
  const first = a.x;
  b.x = 5;
  return first + a.x;
}
const both = { x: 1 };
for (let i = 0; i < 4; i++) f({ x: 1 }, { x: 2 });
%OptimizeFunctionOnNextCall(f);
print(f(both, both));
