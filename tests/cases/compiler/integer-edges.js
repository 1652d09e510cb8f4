// Results at the edges of int32, after each operation has been compiled for small integers.
const operations = {
  add: (a, b) => a + b,
  wrapped: (a, b) => (a + b + a) | 0,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  masked: (a, b) => ((a & 0xffff) * (b >> 16) + a) | 0,
  hashed: (a, b) => (a * 31 + b) >>> 0,
  inexact: (a, b) => (a * 1103515245 + b) & 0x7fffffff,
  divide: (a, b) => (a * b) / b,
  remainder: (a, b) => a % b,
  negate: a => -a,
  step: (a, b) => (a < b ? a + 1 : a - 1),
  shift: (a, b) => (a >>> b) + (a << b) + (a >> b),
  extreme: (a, b) => Math.max(a, b) - Math.min(Math.abs(a), b),
  truncate: (a, b) => (a * 4294967296 * b + 0.5) | 0,
};
const edges = [0, -1, 1, 31, 32, -2147483648, 2147483647, 65535, -65536];
for (const [name, operation] of Object.entries(operations)) {
  let warm = 0;
  for (let n = 1; n < 9000; n++) warm += Reflect.apply(operation, null, [(n & 255) | 1, 3]);
  let hash = warm % 1000;
  for (const a of edges) {
    for (const b of edges) {
      const result = operation(a, b);
      for (const unit of Object.is(result, -0) ? '-0' : String(result)) hash = (hash * 31 + unit.charCodeAt(0)) % 1000003;
    }
  }
  console.log(name, hash);
}
