// The whole number that the code stores is an int32 to all who read it.
// phases: rotate represent
// count: Tag[Float64], 1 => 0
// count: EncodeDouble, 0 => 1
// count: DecodeElement, 0 => 1
function f(point, step) {
  const before = point.x;
  point.x = before + step;
  return before;
}
const point = { x: 0.5 };
for (let i = 0; i < 10; i++) f(point, 0.25);
%OptimizeFunctionOnNextCall(f);
print(f(point, 1), f(point, 1) === 4, point.x === 5, new Set([5]).has(point.x));
