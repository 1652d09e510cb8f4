// The counter is raw now, so it needs no check.
// phases: unbox propagate
// count: CheckedToInt32, 1 => 0
function f() {
  let i = 0;
  while (i < 10) i += 3;
  return i;
}
for (let i = 0; i < 4; i++) f();
%OptimizeFunctionOnNextCall(f);
print(f());
