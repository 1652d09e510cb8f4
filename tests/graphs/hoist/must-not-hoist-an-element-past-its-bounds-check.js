// The index and the storage do not change, but the length does, so the bounds check stays.
// phases: propagate hoist
// before the loop: LoadElement, 0 => 0
function f(list) {
  let bits = 0;
  for (let i = 0; i < 3; i++) {
    bits ^= list[0];
    list.pop();
  }
  return bits;
}
for (let i = 0; i < 4; i++) f([1, 2, 3, 4]);
%OptimizeFunctionOnNextCall(f);
print(f([1, 2, 3, 4]));
