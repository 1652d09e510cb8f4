// The loop may write the field through `b`, and in the last call it does.
// phases: hoist deduplicate
// count: Load[.step, 2 => 2
function f(a, b) {
  let bits = 0;
  for (let i = 0; i < 4; i++) {
    if (i & 1) bits ^= a.step;
    b.step = i + 8;
    bits += a.step;
  }
  return bits;
}
const both = { step: 2 };
for (let i = 0; i < 4; i++) f({ step: 2 }, { step: 3 });
%OptimizeFunctionOnNextCall(f);
print(f(both, both));
