// The policy `none` refuses even the smallest callee.
//@ flags: --no-auto-optimize --inline-policy none
function leaf(x) {
  return x;
}

function outer(x) {
  return leaf(x); //~ not-inlined leaf frequency=1 reason=disabled
}

for (let n = 0; n < 20; n++) outer(n);
%OptimizeFunctionOnNextCall(outer);
outer(1);
