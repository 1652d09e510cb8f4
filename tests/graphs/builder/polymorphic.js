// phases: inlined
const square = { area() { return 4; } }, circle = { round: true, area() { return 3; } };
let turn = 0;
function f(shape) { return shape.area(); }
for (let i = 0; i < 4; i++) f(turn++ % 4 ? square : circle);
%OptimizeFunctionOnNextCall(f);
print(f(turn++ % 4 ? square : circle));
