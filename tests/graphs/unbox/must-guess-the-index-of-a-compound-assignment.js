// phases: eliminate unbox
// count: Phi[Int32], 0 => 1
function f(list, start) {
  for (let i = start; i < 3; i++) list[i] += 1;
  return list;
}
f([1, 2, 3], 0);
%OptimizeFunctionOnNextCall(f);
print(f([1, 2, 3], 1).join());
