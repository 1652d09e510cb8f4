// Factors of 1, divisors that are powers of two, and conversions of what is a number already.
const compute = x => [x * 1, 1 * x, x / 1, x / 4, x / -0.5, x / 2 ** 1023, x / 2 ** -1022, x / 2 ** -1074, x / 3];
const convert = x => [parseInt(x), parseFloat(x), Number(x), parseInt(x, 16)];
for (let i = 0; i < 30000; i++) {
  compute(i + 0.5);
  convert(i & 1 ? i : i + 0.5);
}
const show = number => (Object.is(number, -0) ? '-0' : String(number));
for (const x of [-0, NaN, Infinity, 5e-324, 1.5e-323, 1.7976931348623157e308, 0.1]) {
  console.log(compute(x).map(show).join());
}
for (const x of [0, -0, 17, -2147483648, -0.5, -1.5, 2147483647.5, 1e-6, 1e-7, 1e21, '12px']) {
  console.log(convert(x).map(show).join());
}
