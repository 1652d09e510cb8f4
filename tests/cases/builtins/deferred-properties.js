// A built-in's property is made when it is first wanted. Each way of reading here is the first to meet its property.
const byKey = (object, key) => object[key];
for (let i = 0; i < 5000; i++) byKey({ a: 1, b: 2 }, i % 2 ? 'a' : 'b');
const sinkFor = level => console[level];
for (const level of ['log', 'warn', 'error']) console.log(level, typeof sinkFor(level));
console.log('hot site', typeof byKey(console, 'info'));
console.log('made key', typeof byKey(console, ['de', 'bug'].join('')));
console.log('inherited', typeof byKey(Object.create(console), 'dir'));
console.log('destructured', typeof (({ ['table']: table }) => table)(console));
console.log('reflected', typeof Reflect.get(console, 'trace'));
console.log('descriptor', typeof Object.getOwnPropertyDescriptor(console, 'assert').value);
console.log('proxied', typeof new Proxy(console, {}).count);
with (console) log('with', typeof countReset);

const rarely = isWanted => isWanted ? console.group : 0;
for (let i = 0; i < 5000; i++) rarely(false);
console.log('compiled', typeof rarely(true));

const assign = (object, key, value) => { object[key] = value; };
for (const key of ['a', 'b', 'c']) assign({}, key, 1);
assign(console, 'groupEnd', 7);
console.log('assigned', byKey(console, 'groupEnd'), console.groupEnd);
Object.defineProperty(console, 'time', { enumerable: false });
console.log('redefined', typeof byKey(console, 'time'));
const { timeLog, timeEnd } = { ...console };
console.log('spread', typeof timeLog, typeof timeEnd);

console.log('listed', typeof JSON.parse(JSON.stringify(performance, ['timeOrigin'])).timeOrigin);
Object.freeze(Math);
console.log('frozen', typeof byKey(Math, 'hypot'), byKey(Math, 'PI'));
Object.setPrototypeOf(Reflect, null);
console.log('moved', typeof byKey(Reflect, 'ownKeys'));
for (const key of Object.getOwnPropertyNames(Date.prototype)) if (key !== 'toJSON') delete Date.prototype[key];
console.log('compacted', typeof byKey(Date.prototype, 'toJSON'));
console.log('global', typeof byKey(globalThis, 'WeakRef'), typeof FinalizationRegistry);
