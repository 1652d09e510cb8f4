// Random operations mix dense, far, read-only, sealed and frozen elements. Each line is a checksum of all that was seen.
let seed = 1;
const random = (bound) => (seed = (seed * 48271) % 2147483647) % bound;
const index = () => [random(12), random(12), random(40), 1e5 + random(3)][random(4)];
const value = () => [random(9), random(9) + 0.5, 'v' + random(9), { n: 1 }][random(4)];
const flag = () => random(4) > 0;

const operations = [
  (list) => Reflect.set(list, index(), value()),
  (list) => Reflect.set(list, index(), value()),
  (list) => Reflect.deleteProperty(list, index()),
  (list) => Reflect.defineProperty(list, index(), { value: value(), writable: flag(), enumerable: flag(), configurable: true }),
  (list) => Reflect.defineProperty(list, index(), { get: () => 'got', enumerable: true, configurable: true }),
  (list) => Reflect.defineProperty(list, 'length', { value: index() }),
  (list) => random(6) === 0 && Object.isSealed(Object.freeze(list)),
  (list) => random(6) === 0 && Object.isExtensible(Object.preventExtensions(list)),
  (list) => [Object.isSealed(list), list[index()], index() in list].join(),
];

for (let group = 0; group < 8; group++) {
  let checksum = 0;
  for (let round = 0; round < 40; round++) {
    const list = Array.from({ length: 1 + random(12) }, (_, i) => (group % 2 ? i : i + 0.5));
    for (let step = 0; step < 20; step++) {
      const result = operations[random(operations.length)](list);
      const text = JSON.stringify([result, Object.keys(list), Object.getOwnPropertyDescriptors(list)]);
      for (let i = 0; i < text.length; i++) checksum = (checksum * 31 + text.charCodeAt(i)) | 0;
    }
  }
  console.log(checksum);
}

// A sealed array can be written to, and shortened only as far as its last element.
const sealed = [1, 2, , ,];
Object.seal(sealed);
sealed[0] = 'one';
console.log(Reflect.set(sealed, 'length', 0), sealed, Reflect.deleteProperty(sealed, 1), Object.isFrozen(sealed));

// Code that has been compiled for dense arrays does not write to a frozen one.
function store(list, value) { list[0] = value; return list[0]; }
const list = [0];
for (let i = 0; i < 5000; i++) store(list, i);
console.log(store(Object.freeze(list), -1));
