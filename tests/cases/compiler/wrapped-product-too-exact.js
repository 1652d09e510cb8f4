// A product that passes 2^53 is rounded before `| 0` truncates it.
const mix = (h, c) => ((h * 31 + c) * 500001) | 0;
// While it warms up, the sum overflows and h * 31 does not.
const pairs = Array(50000).fill([1, 2147483647]).concat([[2000000001, 6]]);
let last;
for (const [h, c] of pairs) last = mix(h, c);
console.log(last);
