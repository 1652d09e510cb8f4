// Every spelling of an expectation, and every reason but `disabled`.
//@ flags: --no-auto-optimize --max-inline-depth 2
//@flags:   --force-inline=forced --deny-inline denied
//@ flags: --max-inline-size 30 --inline-budget 30
function leaf(x) { return x + 1; }
function middle(x) {
  return leaf(x); //~ inlined leaf in spellings>middle frequency=2 reason=small
}
class Box {
  get size() { return 1; }
  set size(value) {}
}
function spellings(x) {
  leaf(x); //~ inlined leaf
  leaf(x); //~inlined   leaf	frequency=1
  leaf(x); //~ inlined *
  leaf(x); //~ inlined leaf in spellings
  leaf(x); //~ inlined * reason=small frequency=1.005
  leaf(x); //~ inlined leaf frequency=1.
  leaf(x); //~ inlined leaf frequency=+10e-1
  if (x & 1) leaf(x); //~ inlined leaf frequency=.5
  leaf(x), parseFloat('1');
  //~^ inlined leaf
  //~^^ not-inlined parseFloat reason=native
  for (let i = 0; i < 2; i++) middle(x); //~ inlined middle frequency=2.0
  const box = new Box(); //~ inlined Box
  box.size = 2; //~ inlined size frequency=unknown
  return '//~ a string is no comment' + box.size; //~ inlined size frequency=unknown
}

function forced(x) { return x; }
function denied(x) { return x; }
function* generator() {}
function hot(x) { return x * 2 + x * 3 + x * 4 + x * 5 + x * 6 + x * 7 + x * 8 + x * 9; }
function large(x) { return x * 2 + x * 3 + x * 4 + x * 5 + x * 6 + x * 7 + x * 8 + x * 9 + x * x + x * x + x * x; }
function huge(x) {
  x = x * 2 + x * 3 + x * 4 + x * 5 + x * 6 + x * 7 + x * 8 + x * 9 + x * x + x * x + x * x;
  return x * 2 + x * 3 + x * 4 + x * 5 + x * 6 + x * 7 + x * 8 + x * 9 + x * x + x * x + x * x;
}
function first(x) { return second(x); }
function second(x) {
  return leaf(x); //~ not-inlined leaf in reasons>first>second reason=too-deep
}
function when(x, on) {
  if (on) leaf(x); //~ not-inlined * in reasons>when reason=unreachable
}
const many = [(x) => 0, (x) => 1, (x) => 2, (x) => 3, (x) => 4, (x) => 5, (x) => 6, (x) => 7, (x) => 8, (x) => 9];
function reasons(x) {
  if (x < 0) leaf(x); //~ not-inlined * frequency=0 reason=never-called
  many[x % 10](x); //~ not-inlined * reason=megamorphic
  Math.abs(x); //~ inlined abs reason=builtin
  forced(x); //~ inlined forced reason=forced
  denied(x); //~ not-inlined denied reason=denied
  generator(); //~ not-inlined generator reason=unsupported
  if (x & 1) reasons(x - 1); //~ not-inlined reasons reason=recursive
  huge(x); //~ not-inlined huge reason=too-large
  if (x === 50) hot(x); //~ not-inlined hot reason=too-cold
  hot(x); //~ inlined hot reason=hot
  large(x); //~ not-inlined large reason=over-budget
  first(x);
  when(x, false);
}

class Shape {
  get area() { return this.x * this.x + this.x * 2 + this.x * 3 + this.x * 4; }
}
function spare(shape) {
  return shape.area; //~ inlined area frequency=unknown reason=spare-budget
}

const shape = Object.assign(new Shape(), { x: 1 });
for (let i = 0; i < 100; i++) spellings(i), reasons(i), spare(shape), when(i, true);
%PrepareFunctionForOptimization(spellings);
%OptimizeFunctionOnNextCall(spellings);
spellings(0);
%OptimizeFunctionOnNextCall(reasons);
reasons(0);
%OptimizeFunctionOnNextCall(spare);
spare(shape);
