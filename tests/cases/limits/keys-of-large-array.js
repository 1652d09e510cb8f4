// flags: --timeout 1s --max-heap 128M
// exit: 3
// The list of keys counts toward the heap limit.
Object.assign({}, Array(1.4e7).fill(1));
