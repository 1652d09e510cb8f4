// The load in the branch could not be moved, but its twin was.
// phases: hoist deduplicate
// count: Load[.step, 2 => 1
function f(options) {
  let bits = 0;
  for (let i = 0; i < 4; i++) {
    if (i & 1) bits ^= options.step;
    bits |= options.step;
  }
  return bits;
}
for (let i = 0; i < 4; i++) f({ step: 2 });
%OptimizeFunctionOnNextCall(f);
print(f({ step: 2 }));
