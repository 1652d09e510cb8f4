// `i` is less than some int32, so `i + 1` is one too.
// phases: deduplicate ranges
// count: CheckedInt32, 1 => 0
function f(n) {
  let i = 0;
  while (i < n) i++;
  return i;
}
for (let i = 0; i < 4; i++) f(3);
%OptimizeFunctionOnNextCall(f);
print(f(3));
