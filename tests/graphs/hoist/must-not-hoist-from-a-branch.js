// The branch is what keeps `null` from the load.
// phases: propagate hoist
// before the loop: Check[wrong-type], 0 => 0
// before the loop: Load[.step, 0 => 0
function f(options) {
  let bits = 0;
  for (let i = 0; i < 3; i++) if (options !== null) bits ^= options.step;
  return bits;
}
for (let i = 0; i < 4; i++) f(i & 1 ? null : { step: 2 });
%OptimizeFunctionOnNextCall(f);
print(f(null), f({ step: 2 }));
