// flags: --max-heap 128M
// Long lists of arguments overflow the stack, however they are passed, and are given back afterwards.
const list = Array(1e5).fill(1);
const spread = () => spread(...list);
const apply = () => apply.apply(null, list);
const bound = (() => bound()).bind(null, ...list);
function Construct() { Reflect.construct(Construct, list); }
const rest = (...values) => rest(...values);
for (const f of [spread, apply, bound, Construct, rest]) {
  try { f(...list); } catch (error) { console.log(error.name); }
}
console.log(Math.max(...Array(1e6).fill(1)));
