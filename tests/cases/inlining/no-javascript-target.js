// A built-in becomes graph nodes if the graph knows it, and is called otherwise. Neither has a body to weigh.
//@ flags: --no-auto-optimize
const bytes = new Uint8Array(4);

function outer(x) {
  x += bytes.length; //~ inlined length frequency=unknown reason=builtin
  const root = Math.sqrt(x); //~ inlined sqrt frequency=1 reason=builtin
  return encodeURIComponent(root); //~ not-inlined encodeURIComponent frequency=1 reason=native
}

for (let n = 0; n < 20; n++) outer(n + 0.5);
%OptimizeFunctionOnNextCall(outer);
outer(1.5);
