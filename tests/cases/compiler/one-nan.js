// The language lets an engine choose the bytes of a NaN. Ours are the same in both tiers, however the NaN came about.
const buffer = new ArrayBuffer(8);
const doubles = new Float64Array(buffer), singles = new Float32Array(buffer), view = new DataView(buffer);
const marked = new Float64Array(new Uint32Array([7, 0xfff80000]).buffer);

const stores = ['doubles[0] = NAN', 'singles[1] = NAN', 'view.setFloat64(0, NAN, true)', 'view.setFloat32(4, NAN, true)'];
const sources = ['-(x + NaN)', '(x - x) / (x - x)', 'x * Infinity - Infinity', 'Math.sqrt(-x)', 'marked[0]'];

for (const store of stores) {
  const seen = new Set();
  for (const source of sources) {
    const f = eval(`x => { ${store.replace('NAN', source)}; }`);
    doubles[0] = 0;
    for (let i = 0; i < 1500; i++) {
      f(1.5);
      seen.add(view.getBigUint64(0, true).toString(16));
    }
  }
  console.log(store, ...seen);
}
