// flags: --timeout 1s --max-heap 128M
// exit: 3
// A built-in is stopped between the conversions of its arguments.
Math.max(...Array(1e6).fill('1'.repeat(1e6)));
