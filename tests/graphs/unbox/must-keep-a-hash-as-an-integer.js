// The hash is a uint32 after each turn, so it is checked to be one before the first.
// phases: escape propagate
// count: Phi[Float64], 0 => 0
// count: Float64[Multiply], 1 => 0
// exits: 1
function f(h, n) {
  for (let i = 0; i < n; i++) h = (h * 31 + i) >>> 0;
  return h;
}
for (let i = 0; i < 4; i++) f(4000000000, 3);
%OptimizeFunctionOnNextCall(f);
print(f(4294967295, 9), 1 / f(-0, 0));
