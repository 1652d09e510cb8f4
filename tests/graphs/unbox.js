// phases: escape unbox propagate
function f(n) {
  let sum = 0.5;
  for (let i = 0; i < n; i++) sum += 0.25;
  return sum;
}
for (let i = 0; i < 4; i++) f(3);
%OptimizeFunctionOnNextCall(f);
print(f(3));
