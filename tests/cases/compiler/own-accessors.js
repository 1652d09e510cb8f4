// An accessor of the object itself is inlined, and then each assumption about it is broken.
const attempt = (f, ...values) => { try { return f(...values); } catch (error) { return error.name; } };
const cell = (held) => ({ get x() { return held; }, set x(value) { held = value; return 'ignored'; } });
const crowded = (object) => { for (let i = 0; i < 300; i++) object[`p${i}`] = i; return object; };
const define = (object, descriptor) => Object.defineProperty(object, 'x', descriptor);

const changes = {
  getter: (o) => define(o, { get: () => 'other' }),
  setter: (o) => define(o, { set() { throw new RangeError(); } }),
  closure: (o) => define(o, Object.getOwnPropertyDescriptor(cell('second'), 'x')),
  'no getter': (o) => define(o, { get: undefined }),
  'no setter': (o) => define(o, { set: undefined }),
  data: (o) => define(o, { value: 'data', writable: true }),
  deleted: (o) => delete o.x,
  again: (o) => { delete o.x; define(o, { get: () => 'again', enumerable: true, configurable: true }); },
  frozen: (o) => Object.freeze(o),
  inherited: (o) => { Object.create(o); define(o, { get: () => 'unique' }); },
};

// Each trial has functions of its own, so that no other has spoiled their feedback.
let serial = 0;
function trial(object, change, name, strictness) {
  const body = `${strictness} ${serial++}; const before = ${name}.x; step(); return [before, ${name}.x, ${name}.x = 7, ${name}.x]`;
  const use = Function('object', `const fixed = object; return (o, step) => { ${body} }`)(object);
  const idle = () => {};
  for (let i = 0; i < 2500; i++) use(object, idle);
  const during = attempt(use, object, () => change(object));
  for (let i = 0; i < 2500; i++) attempt(use, object, idle);
  return `${during} / ${attempt(use, object, idle)}`;
}
for (const [title, change] of Object.entries(changes)) {
  console.log(title);
  console.log(' ', trial(cell(1), change, 'o', ''));
  console.log(' ', trial(cell(1), change, 'o', '"use strict";'));
  console.log(' ', trial(cell(1), change, 'fixed', '"use strict";'));
  console.log(' ', trial(crowded(cell(1)), change, 'o', ''));
}

// One shape, and ever more functions behind it.
function read(o) { return o.x; }
function write(o, value) { return o.x = value; }
function writeStrictly(o, value) { 'use strict'; return o.x = value; }
const plain = { enumerable: true, configurable: true };
const objects = [];
for (const next of [
  cell(1),
  cell(2),
  { get x() { return 'literal'; } },
  { set x(value) {} },
  define({}, { ...plain, get: Math.max, set: Math.abs }),
  define({}, { ...plain, get: read.bind(null, cell('bound')) }),
  define({}, { ...plain, get: new Proxy(() => 'proxy', {}), set: class {} }),
  { get x() { throw new SyntaxError(); } },
  { y: 0, get x() { return this.y; }, set x(value) { this.y = value * 2; } },
  { x: 'data' },
  define([], { get() { return this.length; } }),
  define(() => {}, { get() { return typeof this; } }),
  define(Object('text'), { get() { return this.length; } }),
  'text',
  null,
]) {
  objects.push(next);
  const use = (o, i) => [attempt(read, o), attempt(write, o, i), attempt(writeStrictly, o, i)].join();
  const first = use(next, -1);
  for (let i = 0; i < 3000; i++) use(objects[i % objects.length], i);
  console.log(first, use(next, 5), use(objects[0], 6));
}

// Each closure of one literal has its own variable, also after an exit inside the accessor.
const scaled = (factor) => ({ get x() { return factor * 2; }, set x(value) { factor = value + 1; return 0; } });
function bump(o, step) { return (o.x += step) + o.x; }
let total = 0;
for (let i = 0; i < 5000; i++) total += bump(scaled(i), 1);
console.log(total, bump(scaled(2 ** 30), 1), bump(scaled(1), 0.5), bump(scaled(1), '!'));

// A getter that replaces itself, in a loop.
function lazy() {
  let calls = 0;
  return { get x() { if (++calls === 4000) define(this, { value: 100 }); return 1; } };
}
function sum(o, turns) { let result = 0; for (let i = 0; i < turns; i++) result += o.x; return result; }
console.log(sum(lazy(), 5000), sum(lazy(), 5000));

// The accessor's slot holds a number or a new object in receivers of another shape.
function mixed(o, fresh, isData) {
  let result = 0;
  if (isData) o.x = fresh ? {} : 1;
  for (let i = 0; i < 3; i++) result += typeof o.x === 'number' ? 1 : 2;
  return result;
}
total = 0;
for (let i = 0; i < 6000; i++) total += i & 1 ? mixed({ x: 0 }, i & 2, true) : mixed(cell(1), false, false);
console.log(total);

// `super.x` finds the accessor on one object, and calls it with another.
const parent = { get x() { return this.name; }, set x(value) { this.name = value; } };
const child = { __proto__: parent, name: 'child', swap(value) { const old = super.x; super.x = value; return old; } };
for (let i = 0; i < 3000; i++) child.swap('child');
console.log(child.swap('changed'), child.swap.call({ name: 'stranger' }, 1), parent.name);
define(parent, { get() { return `new ${this.name}`; } });
console.log(child.swap('last'));

// An export cannot be redefined, but what it reads can change, and so can its object's shape.
let exportedValue = 1;
const exported = define({}, { get: () => exportedValue, enumerable: true });
function imported() { return exported.x; }
for (let i = 0; i < 3000; i++) imported();
exportedValue = 'later';
crowded(exported);
console.log(imported(), attempt(define, exported, { value: 2 }), imported());

// A literal defines its property, and calls no setter that came before.
function overridden(value) { return { set x(_) { throw new Error(); }, x: value }.x; }
total = 0;
for (let i = 0; i < 3000; i++) total += overridden(i);
console.log(total);
