// A module without natives: a few thousand calls are enough to get decisions.
//@ flags: --inline-policy none
function leaf(x) { return x + 1; }
export function outer(x) {
  return leaf(x); //~ not-inlined leaf frequency=1 reason=disabled
}
for (let i = 0; i < 3000; i++) outer(i);
