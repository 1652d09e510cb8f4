// Hot loops and patterns walk an array by index. A `return` that appears meanwhile gets an iterator that goes on from there.
const prototype = Object.getPrototypeOf([].values());
function close() { console.log(JSON.stringify([this.next(), this.next().value])); return {}; }
let isArmed = false;
function arm() { if (isArmed) prototype.return = close; }
const cases = {
  breaks(a) { for (const x of a) { if (x === 2) { arm(); break; } } },
  returns(a) { for (const x of a) { arm(); return x; } },
  throws(a) { try { for (const x of a) { if (x === 3) { arm(); throw x; } } } catch {} },
  atTheEnd(a) { for (const x of a) { if (x === 4) { arm(); break; } } },
  outer(a) { next: for (const x of a) { for (const y of a) { if (y === 2) { arm(); break next; } } } },
  pattern(a) { const [, x, y = 0, { z = arm() }] = [0, ...a]; },
  patternThrows(a) { try { const [{ x = (arm(), null.x) }] = a; } catch {} },
  generator(a) { const g = (function* () { for (const x of a) yield x; })(); g.next(); g.next(); arm(); g.return(); },
};
const all = a => Object.values(cases).forEach(run => run(a));
for (let i = 0; i < 1500; i++) all([1, 2, 3, 4]);
// All are entered before the method appears, each inside the one before it.
const runs = Object.values(cases);
arm = () => { runs.length > 0 ? runs.shift()([1, 2, 3, 4]) : (prototype.return = close); };
arm();
