// The call may run anything, and it does change the field.
// phases: inlined eliminate
// count: Load[.x, 2 => 2
function bump(point) { point.x++; }
%NeverOptimizeFunction(bump);
function f(point) {
  const first = point.x;
  bump(point);
  return first + point.x;
}
for (let i = 0; i < 4; i++) f({ x: 1 });
%OptimizeFunctionOnNextCall(f);
print(f({ x: 1 }));
