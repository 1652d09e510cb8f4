// flags: --max-heap 32M
// A closure that is dropped takes what it captured with it.
let latest;
for (let i = 0; i < 2000; i++) {
  const captured = Array(1e4).fill(i);
  latest = () => captured.length;
}
console.log(latest());
