// A check for overflow is dropped only where every use takes the low 32 bits, and no double would have been rounded.
const words = Int32Array.of(1, 2, 3, 4), list = [10, 20, 30, 40], view = new DataView(words.buffer);
const kernels = {
  sum: (a, b) => (a + b + a) | 0,
  hash: (a, b) => (a * 31 + b) | 0,
  roundedProduct: (a, b) => (a * b) | 0,
  roundedChain: (a, b) => (a * 4194303 + a * 4194303 + a * 4194303 + b) | 0,
  sumTimesConstant: (a, b) => ((a * 255 + b) * 1048575) >>> 0,
  imul: (a, b) => Math.imul(a * 31, a + b),
  stored: (a, b) => (words[0] = a * 65599 + b, words[0]),
  at: (a, b) => list.at(a + b),
  element: (a, b) => list[a + b],
  charCode: (a, b) => 'abcd'.charCodeAt(a + b),
  viewOffset: (a, b) => view.getUint8(a + b + 6),
  least: (a, b) => Math.min(a + b, 7) | 0,
  both: (a, b) => { const sum = a + b; return (sum | 0) + sum; },
};
for (const [name, kernel] of Object.entries(kernels)) {
  const pairs = Array(6000).fill([0, 1]).concat([[2147483647, 2147483647], [2000000001, 6], [-2147483648, -2147483648]]);
  const results = pairs.map(([a, b]) => { try { return kernel(a, b); } catch (error) { return error.name; } });
  console.log(name, ...results.slice(-3));
}
