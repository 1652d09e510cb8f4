// flags: --max-heap 64M
// exit: 3
// A script that keeps all that it makes is stopped near the heap limit.
let list;
for (;;) list = { list };
