// `**` and Math.pow give the nearest number, as exact arithmetic confirms, and treat the special values as the language says.
let wrong = 0;
for (let n = -330; n <= 310; n++) wrong += 10 ** n !== Number(`1e${n}`) || Math.pow(-10, n) !== (n & 1 ? -1 : 1) * 10 ** n;
for (let n = 1023, power = 8.98846567431158e307; n >= -1080; n--, power /= 2) wrong += 2 ** n !== power || 0.5 ** -n !== power;
for (let n = 0; n < 400; n++) wrong += 3 ** n !== Number(3n ** BigInt(n)) || (-7) ** n !== Number((-7n) ** BigInt(n));
console.log("integer powers", wrong, 10 ** 308, 2 ** -1074, 2 ** -1075, 2 ** 1024, 10 ** -5, 5e-324 ** 1, 1e308 ** -1);

wrong = 0;
for (let root = 1; root < 200; root++) {
  wrong += (root * root) ** 1.5 !== root * root * root || (root ** 4) ** 0.25 !== root || (root * root) ** 0.5 !== root;
}
console.log("exact roots", wrong, 8 ** (1 / 3), 4 ** -0.5, 1 ** 1000.5);

// The eighth power of x ** (p / 8) is x ** p. Each result must be within 0.53 of its last bit.
const view = new DataView(new ArrayBuffer(8));
function decode(number) {
  view.setFloat64(0, number);
  const bits = view.getBigUint64(0);
  return [bits % 2n ** 52n + 2n ** 52n, (bits >> 52n) - 1075n];
}
let state = 1;
const random = () => (state = state * 48271 % 2147483647) / 2147483647;
wrong = 0;
for (let i = 0; i < 600; i++) {
  const x = i % 3 ? random() * 10 ** (i % 13 - 6) : 0.99 + random() / 50;
  const p = 1 + Math.floor(random() * (i % 3 ? 200 : 1500));
  const [base, baseExponent] = decode(x);
  const [result, resultExponent] = decode(x ** (p / 8));
  const exact = base ** BigInt(p) * 100n ** 8n << baseExponent * BigInt(p) - resultExponent * 8n;
  wrong += exact < (result * 100n - 53n) ** 8n || exact > (result * 100n + 53n) ** 8n;
}
console.log("fractional powers", wrong);

const special = [NaN, -Infinity, -2, -1, -0.5, -0, 0, 0.5, 1, 2, 3, 2 ** 53, Infinity];
for (const base of special) console.log(...special.map(exponent => base ** exponent));
