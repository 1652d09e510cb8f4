// Spreads, rest patterns and Object.assign copy by a plan for each pair of shapes, and a deletion
// keeps a shared shape. Each case runs often enough to use a plan, and then breaks what it assumes.
const show = object =>
  Reflect.ownKeys(object).map(key => {
    const { value, get, writable, enumerable, configurable } = Object.getOwnPropertyDescriptor(object, key);
    return `${String(key)}=${get ? 'getter' : value}${writable ? '' : ' r'}${enumerable ? '' : ' h'}${configurable ? '' : ' f'}`;
  }).join();
const attempt = action => { try { return action(); } catch (error) { return error.name; } };
const symbol = Symbol('s');
class WithPrivate { #hidden = 1; a = 2; static has = object => #hidden in object; }

const sources = [
  () => ({ a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 }),
  () => ({ [symbol]: 1, b: 2 }),
  () => Object.freeze({ a: 1, z: 2 }),
  () => Object.defineProperty({ a: 1, b: 2 }, 'a', { enumerable: false }),
  () => ({ get a() { delete this.b; return 7; }, b: 2, c: 3 }),
  () => ({ 1: 'one', a: 2 }),
  () => ({ ['__proto__']: null, toString: 1 }),
  () => Object.assign(Object.create({ inherited: 1 }), { a: 1 }),
  () => new WithPrivate(),
  () => [1, , 3],
  () => 'ab',
];
for (const make of sources) {
  const lines = new Set();
  for (let i = 0; i < 3; i++) {
    const { a, ...rest } = make();
    const { ['b'.repeat(1)]: b, 1: one, [symbol]: s, ...others } = make();
    const copies = [{ ...make() }, { z: 0, ...make() }, rest, others, Object.assign({ b: 0 }, make())];
    lines.add(copies.map(copy => show(copy) + (WithPrivate.has(copy) ? '!' : '')).join(' | '));
  }
  console.log(...lines);
}

const assign = target => attempt(() => show(Object.assign(target, { x: 1, y: 2 })));
const parent = {};
console.log(assign({}), assign({}), assign(Object.create(parent)), assign(Object.create(parent)));
Object.defineProperty(parent, 'y', { set(value) { this.seen = value; } });
console.log(assign(Object.create(parent)));
Object.defineProperty(Object.prototype, 'y', { value: 0, configurable: true });
console.log(assign({}), show({ z: 0, ...{ x: 1, y: 2 } }));
delete Object.prototype.y;
console.log(assign({}), assign(Object.seal({ x: 0 })), assign(Object.seal({ x: 0, y: 0 })), assign(Object.freeze({ x: 0 })));

// A copy of a large table is independent of it.
const table = {};
for (let i = 0; i < 300; i++) table['k' + i] = table[i] = i;
delete table.k5;
const copy = { ...table, last: 1 };
copy.k6 = copy[6] = 'changed';
delete copy.k7;
console.log(Object.keys(copy).length, Object.keys(copy).slice(303, 308), table.k6, table[6], table.k7, 'last' in table);
Object.defineProperty(table, 'k8', { get: () => 'read', enumerable: true });
console.log(Object.getOwnPropertyDescriptor({ ...table }, 'k8'));

// Deletions and redefinitions in every order, past the number that keeps a shape shared.
let seed = 1;
const random = limit => (seed = (seed * 48271) % 2147483647) % limit;
let hash = 0;
for (let round = 0; round < 150; round++) {
  const object = round % 2 ? { a: 1, b: 2, c: 3 } : Object.assign({}, { a: 1, b: 2, c: 3, d: 4, e: 5, f: 6 });
  for (let step = 0; step < 9; step++) {
    const key = 'abcdefg'[random(7)];
    const action = random(12);
    if (action < 5) delete object[key];
    else if (action < 8) object[key] = step;
    else if (action < 11) Reflect.defineProperty(object, key, { enumerable: action == 8, writable: action == 9 });
    else if (step > 5) Object.preventExtensions(object);
    for (const unit of show(object) + show({ ...object }) + object.c) hash = (hash * 31 + unit.charCodeAt(0)) | 0;
  }
}
console.log(hash);

// A table of indices that is nearly emptied changes its storage.
const pending = {};
for (let id = 0; id < 3000; id++) {
  pending[id] = id / 2;
  delete pending[id - 3];
}
pending[5] = 'again';
console.log(show(pending), pending[2000]);

// A descriptor may inherit its fields.
const define = descriptor => attempt(() => show(Object.defineProperty({}, 'p', descriptor)));
console.log(define({ value: 1, other: 2 }), define({ get: 1 }), define({ get() {}, value: 1 }), define({ __proto__: { value: 3 } }));
Object.prototype.get = undefined;
console.log(define({ value: 1 }));
delete Object.prototype.get;
Object.prototype.enumerable = true;
console.log(define({ value: 1 }));
