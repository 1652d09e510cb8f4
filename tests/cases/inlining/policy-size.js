// The control policy takes the smaller callee, although it is cold and the other is hot.
//@ flags: --no-auto-optimize --inline-policy size --small-inline-size 0 --max-inlines 1
function larger(x) {
  return (x * 3 + 1) | 0;
}

function smaller(x) {
  return x + 1;
}

function outer(n) {
  let sum = 0;
  for (let i = 0; i < 50; i++) sum += larger(i); //~ not-inlined larger frequency=50 reason=over-budget
  return n === 0 ? smaller(sum) : sum; //~ inlined smaller frequency=0.05
}

for (let n = 0; n < 20; n++) outer(n);
%OptimizeFunctionOnNextCall(outer);
outer(1);
