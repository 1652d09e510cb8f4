// flags: --max-heap 128M
// Freezing an array, and asking whether it is frozen, copies nothing.
console.log(Object.isFrozen(Object.freeze(Array(1.4e7).fill(1))));
