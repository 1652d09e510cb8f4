// A load after a store gives the stored value.
// phases: inlined eliminate
// count: Load[.x, 1 => 0
function f(point, n) {
  point.x = n;
  return point.x;
}
for (let i = 0; i < 4; i++) f({ x: 1 }, 7);
%OptimizeFunctionOnNextCall(f);
print(f({ x: 1 }, 7));
