// The site has run, for another caller. Here a constant argument removes it.
//@ flags: --no-auto-optimize
function decorate(x) {
  return x + 1;
}

function format(x, isFancy) {
  if (isFancy) return decorate(x); //~ not-inlined * in plain>format reason=unreachable
  return x;
}

function plain(x) {
  return format(x, false); //~ inlined format frequency=1
}

for (let n = 0; n < 20; n++) plain(format(n, true));
%OptimizeFunctionOnNextCall(plain);
plain(1);
