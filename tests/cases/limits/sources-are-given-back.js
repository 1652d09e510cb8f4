// flags: --max-heap 32M
// Sources that outlive a few collections and are then dropped stop counting toward the heap limit.
const recent = [];
const text = 'x'.repeat(5e5);
for (let i = 0; i < 300; i++) recent[i % 8] = Function(`return "${text}${i}"`);
console.log(recent[3]().length);
