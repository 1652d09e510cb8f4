// flags: --timeout 1s --max-heap 128M
// exit: 1 3
// The message of an unhandled rejection is reported by an excerpt.
Promise.reject(Error('€'.repeat(6e7)));
