// flags: --max-heap 16M
// The registry keeps only the symbols that the script still has, as a value or as a key.
const kept = Symbol.for('kept'), holder = { [Symbol.for('key')]: 1 };
for (let i = 0; i < 1000000; i++) Symbol.for('symbol ' + i);
if (kept === Symbol.for('kept') && holder[Symbol.for('key')] === 1) console.log('done');
