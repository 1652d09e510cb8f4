// flags: --timeout 1s --max-heap 128M
// exit: 3
// The unfinished strings of all the calls in progress count toward the heap limit.
const long = 'x'.repeat(2e7);
const again = { toString: () => [long, again].join() };
String(again);
