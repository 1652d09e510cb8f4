// Without a turn, the result is -1 and not 4294967295.
// phases: escape unbox
// count: Phi[Float64], 0 => 1
function f(n) {
  let h = -1;
  for (let i = 0; i < n; i++) h = (h * 31 + i) >>> 0;
  return h;
}
for (let i = 0; i < 4; i++) f(3);
%OptimizeFunctionOnNextCall(f);
print(f(0), f(9));
