// The load in the loop sees the store of the turn before.
// phases: inlined eliminate
// count: Load[.x, 2 => 2
function f(point) {
  let bits = point.x;
  for (let i = 0; i < 3; i++) {
    bits ^= point.x;
    point.x = i + 4;
  }
  return bits;
}
for (let i = 0; i < 4; i++) f({ x: 1 });
%OptimizeFunctionOnNextCall(f);
print(f({ x: 1 }));
