// Another object, which is not made here, gets hold of it.
// phases: eliminate escape
// count: Allocate, 1 => 1
function f(holder, n) {
  const box = { x: n };
  holder.box = box;
  return box.x;
}
const holder = { box: null };
for (let i = 0; i < 4; i++) f(holder, 2);
%OptimizeFunctionOnNextCall(f);
print(f(holder, 3), holder.box.x);
