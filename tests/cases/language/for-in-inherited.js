// for-in lists inherited keys after own ones, unless a nearer property of that name hides them, enumerable or not.
function Base() { this.own = 1; this.shared = 2; }
Object.assign(Base.prototype, { shared: 0, hidden: 0, method() {}, [Symbol()]: 0, gone: 0 });
delete Base.prototype.gone;

const keysOf = (object) => { const keys = []; for (const key in object) keys.push(key); return keys.join(); };
const instance = Object.defineProperty(new Base(), 'hidden', { value: 1 });
for (let i = 0; i < 2000; i++) keysOf(instance);
console.log(keysOf(instance));
console.log(keysOf(Object.setPrototypeOf(function named() {}, { name: 0, length: 0, other: 0 })));
console.log(keysOf(Object.setPrototypeOf([], { length: 0, other: 0 })));
console.log(keysOf(Object.assign(Object.create(instance), { last: 0, 3: 0 })));
