// flags: --timeout 1s --max-heap 128M
// exit: 3
// The text that is to be written counts toward the heap limit.
console.log('€'.repeat(6e7));
