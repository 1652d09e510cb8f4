// phases: ranges bounds
// count: CheckedDecodeDouble[HoleyDouble], 1 => 1
// count: FollowsElement, 0 => 0
function f(numbers) {
  let sum = 0.5;
  for (let i = 2; i < numbers.length; i++) sum += numbers[i];
  return sum;
}
const numbers = [0.5, 1.5, 2.5, 3.5];
delete numbers[1];
f(numbers);
%OptimizeFunctionOnNextCall(f);
print(f(numbers));
