// Gives a report with every kind of site and of entry.
class Box {
  constructor(side) { this.side = side; }
  get area() { return square(this.side); }
  set width(side) { this.side = side; }
}
function square(x) { return x * x; }
function double(x) { return x + x; }
function apply(f, x) { return f(x); }
function other(x) { return apply(double, x); }
function größe(x) {
  const box = new Box(x);
  box.width = apply(square, x);
  if (x < 0) never();
  return Math.abs(box.area) + (x & 3 ? square : double)(x) + parseFloat('1');
}
for (let i = 0; i < 2000; i++) other(i & 7), größe(i & 7);
%OptimizeFunctionOnNextCall(größe);
größe(1);
größe(0.5);
%OptimizeFunctionOnNextCall(größe);
größe(1);

for (let i = 0; i < 20; i++) {
  square(i);
  if (i === 10) %OptimizeOsr();
}

// It is too long to be compiled.
const huge = (0, eval)(`(function huge(x) { ${'x = x + 1;'.repeat(100000)} })`);
huge(0);
%OptimizeFunctionOnNextCall(huge);
huge(0);
