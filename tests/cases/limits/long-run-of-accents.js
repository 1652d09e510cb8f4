// flags: --timeout 1s --max-heap 128M
// exit: 3
// The marks that are sorted for a comparison count toward the heap limit.
('a' + '\u0301'.repeat(3e7)).localeCompare('a');
