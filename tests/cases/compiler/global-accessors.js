// A global may be an accessor, whose receiver is the global object.
const attempt = (f, value) => { try { return f(value); } catch (error) { return error.name; } };
const define = (descriptor) => Object.defineProperty(globalThis, 'level', { ...descriptor, configurable: true });
let held = 0;
function sloppy(value) { return [typeof level, level = value, level].join(); }
function strict(value) { 'use strict'; return [typeof level, level = value, level].join(); }

for (const change of [
  () => define({
    get() { 'use strict'; return this === globalThis ? held * 2 : 'stranger'; },
    set(value) { 'use strict'; held = this === globalThis ? value + 1 : NaN; return 'ignored'; },
  }),
  () => define({ get: () => `other ${held}` }),
  () => define({ set(value) { if (value > 3000) throw new RangeError(); } }),
  () => define({ set: undefined }),
  () => define({ get: undefined }),
  () => define({ value: 1, writable: true }),
  () => define({ get() { if (held === 2 ** 30) delete globalThis.level; return 1; }, set(value) { held = value; } }),
  () => delete globalThis.level,
]) {
  change();
  const first = [attempt(strict, 1), attempt(sloppy, 2)];
  for (let i = 0; i < 3000; i++) attempt(strict, i), attempt(sloppy, i);
  console.log(...first, attempt(strict, 2 ** 30), attempt(sloppy, 0.5), attempt(strict, 'text'));
}
