// A literal that starts with a spread may take the source's shape, but only its plain, enumerable, own properties.
const symbol = Symbol('s'), many = Object.fromEntries(Array.from({ length: 40 }, (_, i) => [`k${i}`, i]));
const punctured = { a: 1, b: 2, c: 3 };
delete punctured.b;
class Private { #hidden = 1; a = 1; static has(object) { return #hidden in object; } }
const sources = [
  { a: 1, b: 2.5 }, { 1: 'one', a: 1 }, { [symbol]: 1, a: 1 }, { get a() { return 'got'; } }, Object.freeze({ a: 1 }),
  Object.defineProperty({ a: 1 }, 'b', { value: 2 }), Object.create({ a: 1 }), { __proto__: null, a: 1 }, punctured,
  new Private(), [1], 'ab', 1, null, undefined,
];
for (const source of sources) {
  const copy = { ...source, last: true };
  const isPlain = (key) => Object.values(Object.getOwnPropertyDescriptor(copy, key)).slice(1).every(Boolean);
  const isOrdinary = Object.getPrototypeOf(copy) === Object.prototype && !Private.has(copy);
  console.log(Reflect.ownKeys(copy).map((key) => `${String(key)}=${copy[key]}`).join(), isOrdinary, Reflect.ownKeys(copy).every(isPlain));
}
const copy = { ...many };
copy.k39 = copy.k0 = 'changed';
console.log(many.k0, many.k39, Object.keys(copy).length);
