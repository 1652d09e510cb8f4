// A product that is only added needs no test for minus zero, but a sum of two such zeroes is one.
const sums = [
  (a, b, c, d) => a * b + c,
  (a, b, c, d) => c + a * b,
  (a, b, c, d) => a * b + c * d,
  (a, b, c, d) => a * b + 0,
  (a, b, c, d) => a * b - c,
  (a, b, c, d) => { const product = a * b; return product + product; },
  (a, b, c, d) => { const product = a * b; const sum = product + c; return d < -1 ? product : sum; },
];
const show = number => (Object.is(number, -0) ? '-0' : String(number));
for (const sum of sums) {
  const results = [];
  for (const operands of [[0, -1, 0, 1], [0, -1, 0, -1], [0, 1, 0, -1], [0, -1, 0, -2]]) {
    for (let i = 0; i < 8000; i++) sum(1, 2, i, 4);
    results.push(show(sum(...operands)));
  }
  console.log(results.join());
}
