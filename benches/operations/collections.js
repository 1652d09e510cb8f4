// Operations for `benches/scaling`. Each should take a time in proportion to n, or to n log n.

const operations = {
  mapOfStrings(n) {
    const m = new Map();
    for (let i = 0; i < n; i++) m.set('k' + i, i);
    for (const key of m.keys()) m.delete(key);
  },
  setOfMultiples(n) {
    const s = new Set();
    for (let i = 0; i < n; i++) s.add(i * 65536).add(i + 0.5);
  },
  setOfBigInts(n) {
    const s = new Set();
    for (let i = 0; i < n; i++) s.add(BigInt(i) << 64n);
  },
  leastRecentlyUsed(n) {
    const m = new Map();
    for (let i = 0; i < 2 * n; i++) {
      m.set(i, i);
      if (m.size > n) m.delete(m.keys().next().value);
    }
  },
  toggleOneKey(n) {
    const m = new Map();
    for (let i = 0; i < n; i++) m.set(i, i);
    for (let i = 0; i < n; i++) {
      m.delete(0);
      m.set(0, i);
    }
  },
  setAlgebra(n) {
    const s = new Set(Array(n).keys());
    s.union(s).difference(s).isSubsetOf(s);
  },
  weakMapOfLiveKeys(n) {
    const m = new WeakMap();
    const keys = [];
    for (let i = 0; i < n; i++) {
      keys.push({});
      m.set(keys[i], { i });
    }
  },
  weakMapChain(n) {
    const m = new WeakMap();
    globalThis.first = {};
    let key = first;
    for (let i = 0; i < n; i++) m.set(key, (key = {}));
  },
};
