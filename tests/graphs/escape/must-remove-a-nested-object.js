// The inner object is held only by one that is removed.
// phases: eliminate escape
// count: Allocate, 2 => 0
function f(n) {
  const outer = { inner: { x: n } };
  return outer.inner.x;
}
for (let i = 0; i < 4; i++) f(2);
%OptimizeFunctionOnNextCall(f);
print(f(2));
