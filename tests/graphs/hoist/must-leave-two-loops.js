// What leaves the inner loop may leave the outer one too.
// phases: propagate hoist
// before the loop: Load[.step, 0 => 1
function f(options) {
  let bits = 0;
  for (let i = 0; i < 3; i++) for (let j = 0; j < 3; j++) bits ^= options.step;
  return bits;
}
for (let i = 0; i < 4; i++) f({ step: 2 });
%OptimizeFunctionOnNextCall(f);
print(f({ step: 2 }));
