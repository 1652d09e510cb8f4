// Operations for `benches/scaling`. Each should take a time in proportion to n, or to n log n.

const words = n => 'word '.repeat(n);
const operations = {
  append(n) {
    let s = '';
    for (let i = 0; i < n; i++) s += i;
    s.charCodeAt(0);
  },
  prepend(n) {
    let s = '';
    for (let i = 0; i < n; i++) s = i + s;
    s.charCodeAt(0);
  },
  sliceOffFront(n) {
    let s = words(n);
    while (s) s = s.slice(s.indexOf(' ') + 1);
  },
  trimOffFront(n) {
    let s = words(n);
    while (s) s = s.slice(4).trimStart();
  },
  splitAndJoin(n) {
    words(n).split(' ').join('-');
  },
  replaceAllText(n) {
    words(n).replaceAll('or', '[$&]');
  },
  searchNearMisses(n) {
    'a'.repeat(10 * n).includes('a'.repeat(n) + 'b');
  },
  codePoints(n) {
    [...'a😀'.repeat(n)].reverse().join('').normalize('NFD').toUpperCase();
  },
  bigIntAsHex(n) {
    BigInt('0x0' + 'f'.repeat(n)).toString(16);
  },
};
