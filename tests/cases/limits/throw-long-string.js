// flags: --timeout 1s --max-heap 128M
// exit: 1 3
// An uncaught value is reported by an excerpt.
throw '€'.repeat(6e7);
