// flags: --max-heap 128M
// Searching takes no memory in proportion to the needle.
const text = 'a'.repeat(1e5) + '€' + 'a'.repeat(2e7);
console.log(text.lastIndexOf(text.slice(7)), text.lastIndexOf(text.slice(0, 9e4)), text.lastIndexOf('a'.repeat(1e5) + 'b'));
console.log(text.indexOf(text.slice(-2e5)), text.indexOf('a'.repeat(1e5 + 1)), text.lastIndexOf(text));
