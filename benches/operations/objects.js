// Operations for `benches/scaling`. Each should take a time in proportion to n, or to n log n.

const table = n => {
  const t = {};
  for (let i = 0; i < n; i++) t['k' + i] = i;
  return t;
};
const operations = {
  addAndDeleteKeys(n) {
    const t = table(n);
    for (const key in t) delete t[key];
  },
  windowOfNames(n) {
    const t = {};
    for (let i = 0; i < n; i++) {
      t['k' + i] = i;
      delete t['k' + (i - 10)];
      Object.keys(t);
    }
  },
  windowOfIndices(n) {
    const t = {};
    for (let i = 0; i < n; i++) {
      t[i] = i;
      delete t[i - 10];
      Object.keys(t);
    }
  },
  keysOfEmptiedTable(n) {
    const t = {};
    for (let i = 0; i < n; i++) t[i] = i;
    for (let i = 1; i < n; i++) delete t[i];
    for (let i = 0; i < n; i++) Object.keys(t);
  },
  copyTable(n) {
    Object.fromEntries(Object.entries(Object.assign({}, { ...table(n) })));
  },
  restOfTable(n) {
    const { k0, ...rest } = table(n);
  },
  redefineAll(n) {
    const t = table(n);
    for (const key in t) Object.defineProperty(t, key, { writable: false });
  },
  freezeAgain(n) {
    const t = table(n);
    for (let i = 0; i < 10; i++) Object.isFrozen(Object.freeze(t));
  },
  manyShapes(n) {
    for (let i = 0; i < n; i++) ({ ['k' + i]: i }).last = i;
  },
  manyPrototypes(n) {
    const all = [];
    for (let i = 0; i < n; i++) all.push(Object.create({ i }).i);
  },
  manySymbols(n) {
    const t = {};
    for (let i = 0; i < n; i++) t[Symbol()] = i;
    Reflect.ownKeys(t);
  },
  keysOfProxy(n) {
    Object.keys(new Proxy(table(n), { ownKeys: target => Reflect.ownKeys(target) }));
  },
  linkedList(n) {
    let list = null;
    for (let i = 0; i < n; i++) list = { next: list, items: [i] };
  },
};
