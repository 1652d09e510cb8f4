// A helper that sees the same shapes and targets from all its callers still has counts for each, whatever its size.
//@ flags: --no-auto-optimize
const step = (x) => x + 1;

function repeat(times, x) {
  x = ((((x * 3 + 1) ^ 5) * 7 + 2) ^ 9) & 1023;
  x = ((((x * 5 + 3) ^ 7) * 9 + 4) ^ 11) & 1023;
  x = ((((x * 7 + 5) ^ 9) * 3 + 6) ^ 13) & 1023;
  for (let n = 0; n < times; n++) {
    x = step(x);
    //~^ inlined step in twice>repeat frequency=2
    //~^^ inlined step in often>repeat frequency=20
  }
  return x;
}

const twice = (x) => repeat(2, x);
const often = (x) => repeat(20, x);

function warmUp() {
  for (let n = 0; n < 1000; n++) twice(often(n));
}

%NeverOptimizeFunction(warmUp);
warmUp();
%OptimizeFunctionOnNextCall(twice);
%OptimizeFunctionOnNextCall(often);
twice(often(1));
