// The idioms of coroutines.

{
  function* upTo(n) {
    for (let i = 0; i < n; i++) yield i;
  }
  function* evens(xs) {
    for (const x of xs) if (x % 2 == 0) yield x;
  }
  kernels.generators = () => {
    let s = 0;
    for (const x of evens(upTo(500))) s += x;
    return s;
  };
}

{
  const it = n => ({
    [Symbol.iterator]() {
      let i = 0;
      return { next: () => ({ done: i >= n, value: i++ }) };
    },
  });
  kernels['own-iterator'] = () => {
    let s = 0;
    for (const x of it(1000)) s += x;
    return s;
  };
}

{
  const step = async x => x + 1;
  kernels['async-await'] = async () => {
    let s = 0;
    for (let i = 0; i < 300; i++) s = await step(s);
    return s;
  };
}

kernels['promise-all'] = async () =>
  (await Promise.all(records.map(r => Promise.resolve(r.id).then(x => x + 1)))).length;
