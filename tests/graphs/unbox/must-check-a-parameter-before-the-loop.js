// Nothing is known of `n`, but the loop checks it on every turn.
// phases: escape unbox
// count: Phi[Tagged], 1 => 0
// before the loop: CheckedToInt32, 0 => 1
function f(n) {
  while (n < 10) n += 3;
  return n;
}
for (let i = 0; i < 4; i++) f(0);
%OptimizeFunctionOnNextCall(f);
print(f(0));
