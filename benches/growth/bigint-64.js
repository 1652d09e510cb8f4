// Pins the cost of 64-bit arithmetic in BigInts: a hash that wraps with `BigInt.asUintN`.
function mix(rounds) {
  let h = 14695981039346656037n;
  for (let i = 0; i < rounds; i++) h = BigInt.asUintN(64, h * 1099511628211n + 17n);
  return h;
}
let all = 0n;
for (let k = 0; k < 100; k++) all ^= mix(60000 + k);
console.log(String(all));
