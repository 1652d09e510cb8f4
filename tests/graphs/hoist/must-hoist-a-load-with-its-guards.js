// Nothing in the loop changes `options`.
// phases: propagate hoist
// before the loop: Load[.step, 0 => 1
// before the loop: Check[wrong-shape], 0 => 1
function f(options) {
  let bits = 0;
  for (let i = 0; i < 3; i++) bits ^= options.step;
  return bits;
}
for (let i = 0; i < 4; i++) f({ step: 2 });
%OptimizeFunctionOnNextCall(f);
print(f({ step: 2 }));
