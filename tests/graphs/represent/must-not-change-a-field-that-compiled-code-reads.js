// `read` takes `x` for canonical, so later doubles cannot make it a double field.
// phases: rotate represent
// count: Tag[Float64], 1 => 1
// count: EncodeDouble, 0 => 0
// compilations: 2
const read = point => point.x;
function f(point, step) {
  point.x += step;
}
const point = { x: 0 };
read(point);
%OptimizeFunctionOnNextCall(read);
read(point);
for (let i = 0; i < 20; i++) f(point, 0.25);
%OptimizeFunctionOnNextCall(f);
f(point, 1);
print(read(point) === 6);
