// The idioms of objects.

kernels['load-many-shapes'] = () => {
  let s = 0;
  for (let i = 0; i < 1000; i++) s += shapes[i % 24].type;
  return s;
};

kernels['object-spread'] = () => {
  let s = 0;
  for (const r of records) s += { ...r, price: 2 }.id;
  return s;
};

kernels['object-rest'] = () => {
  let s = 0;
  for (const r of records) {
    const { id, ...rest } = r;
    s += id + rest.tags.length;
  }
  return s;
};

kernels['object-assign'] = () => {
  let s = 0;
  for (const r of records) s += Object.assign({}, r, { seen: 1 }).id;
  return s;
};

kernels['object-entries'] = () => {
  let s = 0;
  for (const r of records) for (const [k, v] of Object.entries(r)) s += k.length + (v ? 1 : 0);
  return s;
};

kernels['object-keys'] = () => {
  let s = 0;
  for (const r of records)
    Object.keys(r).forEach(k => {
      if (r[k]) s++;
    });
  return s;
};

kernels['for-in'] = () => {
  let s = 0;
  for (const r of records) for (const k in r) if (Object.prototype.hasOwnProperty.call(r, k) && r[k]) s++;
  return s;
};

kernels['object-as-table'] = () => {
  const t = Object.create(null);
  for (const w of words) t[w] = (t[w] || 0) + 1;
  let s = 0;
  for (const w of words) if (w in t) s += t[w];
  return s;
};

kernels['delete-property'] = () => {
  let s = 0;
  for (let i = 0; i < 200; i++) {
    const o = { a: i, b: 2, c: 3 };
    delete o.b;
    s += o.a + o.c;
  }
  return s;
};

kernels['define-property'] = () => {
  let s = 0;
  for (let i = 0; i < 200; i++) {
    const o = {};
    Object.defineProperty(o, 'v', { value: i, enumerable: false });
    s += Object.freeze(o).v;
  }
  return s;
};

{
  class A {
    #n;
    k = 1;
    constructor(n) {
      this.#n = n;
    }
    get n() {
      return this.#n;
    }
    #twice() {
      return this.#n * 2;
    }
    run() {
      return this.#twice();
    }
  }
  class B extends A {
    z = [];
    constructor(n) {
      super(n);
    }
    run() {
      return super.run() + this.n;
    }
  }
  kernels['class-fields'] = () => {
    const all = [];
    for (let i = 0; i < 300; i++) all.push(new B(i));
    let s = 0;
    for (const b of all) s += b.run();
    return s;
  };
}

{
  const p = new Proxy(
    { a: 1, b: 2 },
    { get: (t, k, r) => Reflect.get(t, k, r), set: (t, k, v, r) => Reflect.set(t, k, v, r) },
  );
  kernels.proxy = () => {
    let s = 0;
    for (let i = 0; i < 200; i++) {
      p.b = i;
      s += p.a + p.b;
    }
    return s;
  };
}

{
  const bodies = range(200, i => ({ x: i + 0.5, y: 0.5, vx: 0.25, vy: 0.125 }));
  kernels['double-fields'] = () => {
    let s = 0;
    for (const b of bodies) {
      b.x = b.y + b.vx * 2;
      b.y = b.x - b.vx * 2;
      s += b.x * b.vy;
    }
    return s;
  };
}

{
  const tree = d => (d ? { l: tree(d - 1), r: tree(d - 1) } : null),
    size = t => (t ? 1 + size(t.l) + size(t.r) : 0);
  kernels['allocate-trees'] = () => size(tree(10));
}
