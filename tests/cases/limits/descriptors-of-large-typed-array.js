// flags: --timeout 1s --max-heap 128M
// exit: 3
// The loop over the keys is stopped by the limits.
Object.getOwnPropertyDescriptors(new Uint8Array(1e7));
