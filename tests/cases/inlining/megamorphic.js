// Eight targets in equal shares leave nothing to bet on.
//@ flags: --no-auto-optimize
const steps = [x => x + 1, x => x + 2, x => x + 3, x => x + 4, x => x + 5, x => x + 6, x => x + 7, x => x + 8];

function apply(step, x) {
  return step(x); //~ not-inlined * reason=megamorphic
}

for (let n = 0; n < 80; n++) apply(steps[n % 8], n);
%OptimizeFunctionOnNextCall(apply);
apply(steps[0], 1);
