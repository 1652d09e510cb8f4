// flags: --max-heap 128M
// A read-only element, a far one or a fixed length leaves the other elements where they are.
const list = Array(1.4e7).fill(1);
Object.defineProperty(list, 5, { value: 2, writable: false });
list[4e9] = 3;
Object.defineProperty(list, 'length', { writable: false });
console.log(list[4], list[5], list[4e9], Object.isSealed(Object.seal(list)));
