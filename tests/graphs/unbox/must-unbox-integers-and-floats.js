// The counter is always an int32, and the sum always a float.
// phases: escape unbox
// count: Phi[Tagged], 2 => 0
// count: Phi[Int32], 0 => 1
// count: Phi[Float64], 0 => 1
function f(n) {
  let sum = 0.5;
  for (let i = 0; i < n; i++) sum += 0.25;
  return sum;
}
for (let i = 0; i < 4; i++) f(3);
%OptimizeFunctionOnNextCall(f);
print(f(3));
