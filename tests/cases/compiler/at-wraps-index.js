// `at` reads its index whole, so a sum past int32 is out of range.
const list = [10, 20, 30, 40];
const pick = (a, b) => list.at(a + b);
const pairs = Array(50000).fill([0, 1]).concat([[2 ** 31 - 1, 2 ** 31 - 1]]);
let last;
for (const [a, b] of pairs) last = pick(a, b);
console.log(last);
