// flags: --max-heap 16M
// The shape of a literal goes with the source that had it, and so do its frozen forms.
for (let i = 0; i < 150000; i++) Object.freeze(eval(`({ k${i}: 1 })`));
console.log('done');
