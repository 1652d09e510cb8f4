// flags: --timeout 1s --max-heap 128M
// exit: 3
// The text before a match counts toward the heap limit while the callback runs.
// The text before the first match is shared, so it is the second match that recurses.
const long = 'z' + 'x'.repeat(2e7) + 'y';
(function again(match) { return match === 'z' ? '' : long.replace(/[yz]/g, again); })();
