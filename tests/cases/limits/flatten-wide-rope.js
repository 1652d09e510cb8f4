// flags: --timeout 1s --max-heap 128M
// exit: 3
// A rope is refused if it could not be flattened within the heap limit.
let text = '€'.repeat(1e6);
for (let i = 0; i < 7; i++) text += text;
text[5];
