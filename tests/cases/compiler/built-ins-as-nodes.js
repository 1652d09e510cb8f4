// Each is compiled for its usual arguments, and then given the unusual ones.
function warmed(source, usual, ...others) {
  const show = (value) => (Object.is(value, -0) ? '-0' : String(value));
  const results = [usual, ...others].map((values) => {
    // A new function each time, so that every case meets the compiled code.
    const f = (0, eval)(source);
    for (let i = 0; i < 1500; i++) f(...usual);
    try { return show(f(...values)); } catch (error) { return error.name; }
  });
  console.log(source, '=>', results.join(' '));
}
const each = (...values) => values.map((value) => [value]);

warmed('x => Math.round(x)', [1.25], ...each(0.5, -0.5, -0.2, 0.49999999999999994, -2.5, 2 ** 52 + 1, NaN, -Infinity, '2.5'));
warmed('x => [Number.isNaN(x), Number.isFinite(x), isNaN(x), isFinite(x)].map(Number).join("")', [1.5],
  ...each(1, NaN, Infinity, '1', 'x', undefined, null, 1n));
warmed('(a, i) => a.at(i)', [[1, 2, 3], -1], ...[0, 3, -3, -4, -(2 ** 31), 1.5].map((i) => [[1, 2, 3], i]),
  [[0.5], -1], [[1, , 3], 1], [[], 0], [Object.assign([], { 4294967294: 'last' }), -1], ['abc', -1]);
warmed('(s, i) => s.codePointAt(i)', ['abc', 1], ['a😀', 1], ['a😀', 2], ['\ud83d', 0], ['abc', 3], ['abc', -1]);
warmed('x => { const a = new Array(3); a[1] = x; return [a.length, 0 in a, a[1], a[2]]; }', [1], [0.5], ['x']);

const shrinking = new Uint8Array(new ArrayBuffer(4, { maxByteLength: 4 }), 0, 4), growing = new Set([1]);
const gotten = Object.defineProperty([1, 2, 3], 1, { get: () => 'got' }), nothing = () => {};
const collect = '(make, step) => { const seen = []; for (const x of make()) { seen.push(x); step(x); } return seen.join("|"); }';
warmed(collect, [() => [1, 2.5].values(), nothing], ...[[1, , 3].values(), gotten.entries(), Array(2).keys(), BigInt64Array.of(-1n),
  [].values.call('ab'), Object.create([].values())].map((it) => [() => it, nothing]), [() => shrinking, () => shrinking.buffer.resize(1)]);
warmed(collect, [() => new Set([1, undefined]), nothing], [() => growing, (x) => x < 3 && growing.add(x + 1)],
  [() => Object.setPrototypeOf(new Map().keys(), Object.getPrototypeOf(growing.keys())), nothing]);
warmed(collect, [() => new Map([[1, 2]]), nothing], [() => new Map(), nothing]);
warmed(collect, [() => 'ab', nothing], [() => '😀é', nothing], [() => '', nothing]);
warmed('s => { const it = s.values(); it.next(); return JSON.stringify([it.next(), it.next()]); }', [new Set([1, 2])], [new Set()]);

const bytes = () => Uint8Array.from({ length: 16 }, (_, i) => 0xf1 - 13 * i).buffer;
const view = new DataView(bytes(), 2, 12), resizable = new DataView(new ArrayBuffer(8, { maxByteLength: 16 }));
for (const type of ['Int8', 'Uint16', 'Int16', 'Uint32', 'Float32', 'Float64']) {
  warmed(`(v, i, e) => v.get${type}(i, e)`, [view, 1, true], [view, 1, false], [view, 11], [view, -1], [view, 2 ** 31 - 1], [resizable, 0]);
  warmed(`(v, x, e) => [v.set${type}(3, x, e), v.getUint32(3), v.getUint32(7)]`, [new DataView(bytes()), -1.5, 1],
    [new DataView(bytes()), 2 ** 32 + 258, 0], [new DataView(bytes()), '7', 'yes'], [new DataView(bytes(), 13), 1, 1]);
}
globalThis.constant = new DataView(bytes());
warmed('(step) => { step(); return constant.getInt32(1); }', [() => {}], [() => constant.buffer.transfer()]);
