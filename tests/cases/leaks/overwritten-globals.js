// flags: --max-heap 32M
// Caches and compiled loops took each array for a constant, and let go of it when the variable is overwritten.
const readers = [];
for (let i = 0; i < 40; i++) {
  globalThis['data' + i] = Array(5e5).fill(1);
  readers.push(Function(`let sum = 0; for (let j = 0; j < 5e5; j++) sum += data${i}[j]; return sum`));
  if (readers[i]() !== 5e5) throw new Error('wrong sum');
  globalThis['data' + i] = null;
}
console.log('done');
