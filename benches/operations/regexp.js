// Operations for `benches/scaling`. Each should take a time in proportion to n, or to n log n.

const words = n => 'word 12 '.repeat(n);
const operations = {
  execEach(n) {
    const pattern = /\w+/g;
    const text = words(n);
    while (pattern.exec(text));
  },
  stickyTokens(n) {
    const pattern = /\w+|\s/y;
    const text = words(n);
    while (pattern.test(text));
  },
  matchAll(n) {
    [...words(n).matchAll(/(?<digits>\d+)/g)];
  },
  replaceEach(n) {
    words(n)
      .replace(/(\w+) (\d+)/g, '$2 $1')
      .replace(/\d/g, digit => digit + 1);
  },
  splitByPattern(n) {
    words(n).split(/\s+/);
  },
  cutOffFront(n) {
    let text = words(n);
    while (text) text = text.replace(/^(?:\w+|\s)/, '');
  },
  anchoredMisses(n) {
    const text = words(n);
    for (let i = 0; i < n; i++) /^\d/.test(text);
  },
  manyPatterns(n) {
    for (let i = 0; i < n; i++) new RegExp('a' + i).test('a1');
  },
};
