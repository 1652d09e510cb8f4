function leaf(x) { return x + 1; }
function wrap(x) { return leaf(x) * 2; }
function never(x) { return x; }
class Box { constructor(x) { this.x = x; } get size() { return this.x; } }
function outer(x) {
  for (let i = 0; i < 3; i++) x = leaf(x);
  x = wrap(x);
  if (x < 0) never(x);
  x += [leaf, wrap][x & 2 ? 0 : 1](x) + parseFloat("1");
  return new Box(x).size;
}
for (let n = 0; n < 10; n++) outer(n);
%OptimizeFunctionOnNextCall(wrap);
wrap(0);
%OptimizeFunctionOnNextCall(outer);
outer(0);
wrap("text");
