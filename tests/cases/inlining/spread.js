// A spread of a list that was made in view is a plain call. The length of any other is unknown.
//@ flags: --no-auto-optimize
const add = (a, b) => a + b;

function forward(...values) {
  return add(...values); //~ inlined add in outer>forward
}

function outer(pair) {
  return forward(1, 2) + add(...pair); //~ not-inlined add reason=unsupported
}

for (let n = 0; n < 20; n++) outer([n, n]);
%OptimizeFunctionOnNextCall(outer);
outer([1, 2]);
