// The user overrules the heuristic, by callee, by inline path and by position.
//@ flags: --no-auto-optimize --max-inline-size 3 --force-inline rare
//@ flags: --deny-inline outer>rare>leaf --deny-inline forced-and-denied.js:14
function leaf(x) {
  return x;
}

function rare(x) {
  return (leaf(x) * 3 + 1) | 0; //~ not-inlined leaf in outer>rare reason=denied
}

function outer(n) {
  let sum = leaf(n); //~ inlined leaf reason=small
  sum += leaf(n); //~ not-inlined leaf reason=denied
  return n === 0 ? rare(sum) : sum; //~ inlined rare frequency=0.05 reason=forced
}

for (let n = 0; n < 20; n++) outer(n);
%OptimizeFunctionOnNextCall(outer);
outer(1);
