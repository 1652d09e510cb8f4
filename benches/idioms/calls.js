// The idioms of calls.

{
  const fib = n => (n < 2 ? n : fib(n - 1) + fib(n - 2));
  kernels.recursion = () => fib(16);
}

{
  const fs = range(12, i => new Function('x', `return x + ${i}`));
  kernels['call-many-targets'] = () => {
    let s = 0;
    for (let i = 0; i < 1000; i++) s = fs[i % 12](s) | 0;
    return s;
  };
}

kernels['method-many-shapes'] = () => {
  let s = 0;
  for (let i = 0; i < 1000; i++) s += shapes[i % 24].area();
  return s;
};

{
  const sum = (...xs) => {
      let s = 0;
      for (const x of xs) s += x;
      return s;
    },
    pass = (...xs) => sum(...xs, 1);
  kernels['rest-spread'] = () => {
    let s = 0;
    for (let i = 0; i < 500; i++) s += pass(i, 2, 3);
    return s;
  };
}

{
  function inner(a, b) {
    return a + b;
  }
  function outer() {
    return inner.apply(this, Array.prototype.slice.call(arguments, 1));
  }
  kernels['slice-arguments'] = () => {
    let s = 0;
    for (let i = 0; i < 500; i++) s += outer(0, i, 2);
    return s;
  };
}

kernels['make-closures'] = () => {
  const fs = [];
  for (let i = 0; i < 300; i++) fs.push(x => x + i);
  return fs.reduce((s, f) => f(s), 0);
};

{
  const thrower = i => {
    if (i % 4 == 0) throw new RangeError('no ' + i);
    return i;
  };
  kernels['throw-catch'] = () => {
    let s = 0;
    for (let i = 0; i < 100; i++)
      try {
        s += thrower(i);
      } catch (e) {
        s += e.message.length;
      }
    return s;
  };
}
