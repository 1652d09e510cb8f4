// flags: --timeout 1s --max-heap 128M
// exit: 3
// A wide string counts by its bytes.
'€'.repeat(1.2e8);
