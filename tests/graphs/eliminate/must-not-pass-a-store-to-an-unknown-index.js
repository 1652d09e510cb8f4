// The store may be to the same element, and in the last call it is. One load is its check for a hole.
// phases: inlined eliminate
// count: LoadElement, 3 => 3
function f(list, index) {
  const first = list[0];
  list[index] = 5;
  return first + list[0];
}
for (let i = 0; i < 4; i++) f([1, 2], 1);
%OptimizeFunctionOnNextCall(f);
print(f([1, 2], 0));
