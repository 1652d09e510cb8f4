// The second load, and its guards, repeat the first.
// phases: inlined eliminate
// count: Load[.x, 2 => 1
// count: Check[wrong-shape], 2 => 1
function get(point) { return point.x; }
function f(point) { return get(point) + get(point); }
for (let i = 0; i < 4; i++) f({ x: 1 });
%OptimizeFunctionOnNextCall(f);
print(f({ x: 1 }));
