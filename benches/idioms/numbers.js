// The idioms of numbers.

kernels['bigint-64'] = () => {
  let h = 14695981039346656037n;
  for (let i = 0; i < 200; i++) h = BigInt.asUintN(64, (h ^ BigInt(i)) * 1099511628211n);
  return Number(h % 1000n);
};

kernels['bigint-256'] = () => {
  const p = 2n ** 255n - 19n;
  let x = 9n;
  for (let i = 0; i < 100; i++) x = (x * x + 486662n) % p;
  return Number(x % 1000n);
};

kernels['math-calls'] = () => {
  let s = 0;
  for (let i = 1; i < 300; i++) s += Math.sin(i) * Math.exp(-i / 100) + Math.log(i) + i ** 1.5;
  return Math.round(s);
};

kernels['integer-hash'] = () => {
  let h = 0x811c9dc5;
  for (let i = 0; i < 1000; i++) {
    h = Math.imul(h ^ numbers[i], 16777619) >>> 0;
    h = (h + (h % 97)) >>> 0;
  }
  return h;
};

kernels.dates = () => {
  let s = 0;
  for (let i = 0; i < 100; i++) {
    const d = new Date(1e12 + i * 864e5);
    s += d.getUTCDate() + d.toISOString().length;
  }
  return s;
};
