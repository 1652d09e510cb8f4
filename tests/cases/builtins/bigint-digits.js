// The operators on BigInts whose digits are at the edges: all zeroes, all ones, or one bit.
const edges = [0n, 1n, 2n, 0x7fffffffffffffffn, 0x8000000000000000n, 0xfffffffffffffffen, 0xffffffffffffffffn];
let seed = 1;
const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
const digit = () => (random(4) ? edges[random(edges.length)].toString(16) : random(2 ** 30).toString(16) + "9e3779b9");
function make(length) {
  const magnitude = BigInt("0x0" + Array.from({ length }, () => digit().padStart(16, "0")).join(""));
  return random(2) ? magnitude : -magnitude;
}

const operators = {
  add: (a, b) => a + b,
  subtract: (a, b) => a - b,
  multiply: (a, b) => a * b,
  divide: (a, b) => (b ? a / b : 0n),
  remainder: (a, b) => (b ? a % b : 0n),
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  shiftLeft: (a) => a << BigInt(random(400) - 200),
  shiftRight: (a) => a >> BigInt(64 * random(5) + random(3) - 1),
  power: (a) => (a % 2n ** 70n) ** BigInt(random(5)),
  unary: (a, b) => [-a, ~a, ++a, --b],
  compare: (a, b) => [a < b, a <= b, a == b, a === -(-a), a < Number(a), a == Number(a), b > Number(b) + 0.5],
  number: (a) => [Number(a), Number.isFinite(Number(a)) && BigInt(Number(a))],
  asIntN: (a) => [BigInt.asIntN(random(260), a), BigInt.asIntN(64 * random(4), a)],
  asUintN: (a) => [BigInt.asUintN(random(260), a), BigInt.asUintN(64 * random(4), a)],
  typed: (a) => [BigInt64Array.of(a)[0], BigUint64Array.of(a)[0]],
};
for (const [name, operator] of Object.entries(operators)) {
  let hash = 0;
  for (let round = 0; round < 500; round++) {
    const limit = round % 100 === 99 ? 300 : round % 20 === 19 ? 30 : 5;
    const text = String(operator(make(random(limit + 1)), make(random(limit))));
    for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
  }
  console.log(name, hash);
}

// The first guess at a digit of these quotients is too large.
console.log((2n ** 255n - 2n ** 191n) / (2n ** 191n + 1n), (2n ** 191n + 3n) % (2n ** 189n + 1n));
console.log(2n ** 4000n - (2n ** 4000n - 5n), 0n ** 0n, (-1n) ** (2n ** 70n + 1n), (-2n) ** 127n, -1n >> (2n ** 70n));
console.log(2n ** 1024n < Infinity, -(2n ** 1024n) > -Infinity, 2n ** 53n + 1n > 2 ** 53, 0n < NaN, 0n == -0, BigInt(-0));
console.log(new Set([2n ** 64n - 2n ** 64n, 0n, -0n, 2n ** 64n >> 64n, 1n]).size);
