// The last array is packed, but ends before its length.
// phases: ranges bounds
// count: CheckedDecodeDouble, 1 => 0
// before the loop: FollowsElement, 0 => 1
// exits: 1
function f(numbers) {
  let sum = 0.5;
  for (let i = 0; i < numbers.length; i++) sum += numbers[i];
  return sum;
}
const short = [0.5, 1.5, 2.5];
short.pop();
short.length = 3;
f([0.5, 1.5]);
%OptimizeFunctionOnNextCall(f);
print(f([]), f([0.25, NaN]), f([0.25, 2, 3]), f(short));
