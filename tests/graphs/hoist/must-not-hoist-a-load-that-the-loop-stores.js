// The two parameters may be one object, and in the last call they are.
// phases: propagate hoist
// before the loop: Load[.step, 0 => 0
function f(a, b) {
  let bits = 0;
  for (let i = 0; i < 3; i++) {
    bits ^= a.step;
    b.step = i + 8;
  }
  return bits;
}
const both = { step: 2 };
for (let i = 0; i < 4; i++) f({ step: 2 }, { step: 3 });
%OptimizeFunctionOnNextCall(f);
print(f(both, both));
