// The moved guard fails where the loop would have done nothing. The interpreter then finishes.
// phases: propagate hoist
// before the loop: Check[wrong-type], 0 => 1
// exits: 1
function f(options, count) {
  let bits = 0;
  for (let i = 0; i < count; i++) bits ^= options.step;
  return bits;
}
for (let i = 0; i < 4; i++) f({ step: 2 }, 3);
%OptimizeFunctionOnNextCall(f);
print(f(null, 0));
