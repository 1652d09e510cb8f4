// flags: --timeout 1s --max-heap 128M
// exit: 3
// The text before a match counts toward the heap limit while the callback runs.
const long = 'x'.repeat(2e7) + 'y';
(function again() { return long.replace(/y/g, again); })();
