// flags: --max-heap 128M
// exit: 3
// The labels of timers count toward the heap limit.
const long = 'x'.repeat(1e6);
for (let i = 0; i < 1000; i++) console.time(long + i);
