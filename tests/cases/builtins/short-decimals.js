// Numbers to text and back, at the edges of the paths for few digits.
const show = (...values) => console.log(values.join(" "));
show(0, -0, 9, -9, 10, 2 ** 53 - 1, 2 ** 53, 1e21, 0.000001, 0.0000001, 0.0000015, -0.5, 0.1 + 0.2, 1.005);
show(999999999.999999, 1000000000.000001, 123456789.1234567, 4503599627370495.5, 5e-324, NaN, -Infinity);
for (const number of [0, -0, 0.5, -0.4, 2.5, 1.005, 1.45, 8.345, 5e-324, 2 ** 52, 2 ** 52 - 0.5, 18.446744073709552, 1e21, NaN]) {
  show(...[0, 1, 2, 18, 19, 20].map((places) => number.toFixed(places)));
}
for (const number of [0, -0, 35, -255, 2 ** 53 - 1, -(2 ** 53), 0.5]) show(...[2, 8, 16, 32].map((radix) => number.toString(radix)));
show((35).toString(36), (-1295).toString(36), (2 ** 53 - 1).toString(7));
for (const text of ["", "-", ".", "-.", "5.", "-.5", "-0", "007", "1.2.3", "1-", " 1", "1px", "999999999999999", "9007199254740993", "0.1234567890123", "\u2003 2.5\u20ac".slice(0, 5)]) {
  console.log(Number(text), parseFloat(text), parseInt(text));
}

let seed = 1, hash = 0;
const random = (count) => (seed = (seed * 48271) % 2147483647) % count;
for (let round = 0; round < 4000; round++) {
  const number = ((random(2 ** 30) - 2 ** 29) * 10 ** random(7)) / 10 ** random(16);
  const text = `${number} ${number.toFixed(random(12))} ${Number(number.toFixed(random(12)))}`;
  for (let index = 0; index < text.length; index++) hash = (Math.imul(hash, 31) + text.charCodeAt(index)) | 0;
}
show(hash);
show(...[0, -1, 253402300799999, 253402300800000, -62167219200000, -62167219200001, 8.64e15].map((time) => new Date(time).toISOString()));
