// A generator's frame outlives its call.
//@ flags: --no-auto-optimize
function* pair(x) {
  yield x;
  yield x;
}

function outer(x) {
  return pair(x); //~ not-inlined pair frequency=1 reason=unsupported
}

for (let n = 0; n < 20; n++) outer(n);
%OptimizeFunctionOnNextCall(outer);
outer(1);
