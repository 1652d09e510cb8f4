// An array that is all the arguments of a call is not copied, and a list made nearby is not made at all.
const list = (...values) => `${values.length}:${values.map(String)}`;
const forward = (...values) => list(...values);
const spread = (values) => list(...values);
class Pair {
  constructor(...values) { this.text = list(...values); }
}
const construct = (values) => new Pair(...values).text;
const changed = (...values) => { values.push('pushed'); return list(...values); };
const twice = (...values) => list(...values) + list(...values);
const clears = (first) => { shared.length = 0; return first; };
const itself = (...values) => { values.method = list; return values.method(...values); };
let shared = [];

function all() {
  shared = [1, 2];
  return [forward(1, 2), spread([1.5, 2]), construct([3]), changed(4), twice(5), clears(...shared), itself(6)].join(' ');
}
for (let i = 0; i < 3000; i++) all();
console.log(all());

console.log(spread([1, , 3]), spread('ab'), spread(new Set([7])), construct([]));
Array.prototype[1] = 'inherited';
console.log(spread([1, , 3]));
delete Array.prototype[1];

const withGetter = (action) => Object.defineProperty([1, 2, 3], 1, { get() { action(this); return 'got'; } });
console.log(spread(withGetter((array) => array.push(4))), spread(withGetter((array) => array.pop())));
try {
  spread(null);
} catch (error) {
  console.log(error.name);
}

Array.prototype[Symbol.iterator] = function* () { yield 'patched'; };
console.log(all());
