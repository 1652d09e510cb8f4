// The language leaves the last bits of these functions open. Tiderace's are the same on every machine and in every tier.
const view = new DataView(new ArrayBuffer(8));
function checksum(compute) {
  let state = 1;
  let sum = 0;
  const next = () => ((state = state * 48271 % 2147483647) / 2147483647 - 0.25) * [1, 1, 30, 900, 1e15][state % 5];
  for (let i = 0; i < 3000; i++) {
    view.setFloat64(0, compute(next(), next()) || 0);
    sum = Math.imul(sum, 31) + view.getInt32(0) + view.getInt32(4) | 0;
  }
  return sum;
}
const names = "acos acosh asin asinh atan atan2 atanh cbrt cos cosh exp expm1 hypot log log10 log1p log2 pow sin sinh tan tanh";
for (const name of names.split(" ")) {
  const call = Function("x", "y", `return Math.${name}(${Math[name].length === 1 ? "x" : "x, y"})`);
  const constant = Function(`return Math.${name}(${Math[name].length === 1 ? "0.7" : "0.7, 1.3"})`);
  console.log(name, constant(), checksum(call), checksum(constant));
}

// Where the exact result is a number, programs count on it.
let wrong = 0;
for (let n = -307; n <= 308; n++) wrong += Math.log10(Number(`1e${n}`)) !== n;
for (let n = -1074; n <= 1023; n++) wrong += Math.log2(2 ** n) !== n;
for (let n = -300; n <= 300; n++) wrong += Math.cbrt(n * n * n) !== n || Math.hypot(3 * n, 4 * n) !== Math.abs(5 * n);
console.log(wrong, Math.exp(1) === Math.E, Math.log(Math.E), Math.log(2) === Math.LN2, Math.log(10) === Math.LN10);
console.log(Math.sin(Math.PI), Math.cos(Math.PI), Math.atan2(0, -1), Math.acos(-1), Math.sin(1e22), Math.cosh(710) < Infinity);
