// Each pattern gets machine code, which is freed with it.
// flags: --quick-threshold 1 --max-heap 16M
const tail = '(a|ab)*?c'.repeat(40), text = 'abc'.repeat(40);
let matches = 0;
for (let i = 0; i < 6000; i++) if (new RegExp(i + tail).test(i + text)) matches++;
console.log(matches);
