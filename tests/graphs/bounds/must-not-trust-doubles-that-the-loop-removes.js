// phases: ranges bounds
// count: CheckedDecodeDouble[PackedDouble], 1 => 1
// count: FollowsElement, 0 => 0
// exits: 1
function f(numbers, count) {
  let sum = 0.5;
  for (let i = 0; i < count; i++) {
    sum += numbers[i];
    numbers.pop();
  }
  return sum;
}
f([0.5, 1.5, 2.5, 3.5], 2);
%OptimizeFunctionOnNextCall(f);
print(f([0.5, 1.5, 2.5, 3.5], 4));
