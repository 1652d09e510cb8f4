// phases: built
function leaf(x) { return x; }
function Box(x) { this.x = x; }
const gauge = { get level() { return 1; } };
let turn = 0;
function f(n) {
  for (let i = 0; i < 10; i++) leaf(i);
  if (n % 2 === 0) new Box(n);
  return gauge.level;
}
for (let i = 0; i < 4; i++) f(turn++);
%OptimizeFunctionOnNextCall(f);
print(f(turn++));
