// The idioms of collections.

kernels['map-strings'] = () => {
  const m = new Map();
  for (const w of words) m.set(w, (m.get(w) ?? 0) + 1);
  let s = 0;
  for (const [k, v] of m) s += k.length * v;
  return s;
};

kernels['set-integers'] = () => {
  const m = new Set();
  for (const n of numbers) m.add(n);
  let s = 0;
  for (let i = 0; i < 1000; i++)
    if (m.has(i)) {
      m.delete(i);
      s++;
    }
  return s;
};

kernels['weak-map'] = () => {
  const m = new WeakMap();
  for (const r of records) m.set(r, r.id);
  let s = 0;
  for (const r of records) s += m.get(r);
  return s;
};
