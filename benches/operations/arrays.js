// Operations for `benches/scaling`. Each should take a time in proportion to n, or to n log n.

const range = n => Array.from({ length: n }, (_, i) => i);
const operations = {
  pushAndPop(n) {
    const a = [];
    for (let i = 0; i < n; i++) a.push(i);
    while (a.length) a.pop();
  },
  shiftAll(n) {
    const a = range(n);
    while (a.length) a.shift();
  },
  steadyQueue(n) {
    const a = range(n);
    for (let i = 0; i < n; i++) a.push(a.shift());
  },
  manyQueues(n) {
    const queues = range(n / 100).map(() => Array(300).fill(1));
    for (let i = 0; i < 30; i++) for (const queue of queues) queue.shift();
  },
  shiftAfterSettingLength(n) {
    const a = [];
    a.length = n;
    while (a.length) a.shift();
  },
  spliceFirst(n) {
    const a = range(n);
    while (a.length) a.splice(0, 2);
  },
  spliceLast(n) {
    const a = range(n);
    while (a.length > 1) a.splice(-2, 2, 0);
  },
  shortenByLength(n) {
    const a = range(n);
    while (a.length) a.length--;
  },
  fillBackwards(n) {
    const a = [];
    for (let i = n; i > 0; i--) a[i] = i;
  },
  farApart(n) {
    const a = [];
    for (let i = 0; i < n; i++) a[i * 1000] = i;
    for (const key in a) a[key]++;
  },
  keysOfEmptiedArray(n) {
    const a = range(n);
    a.length = 1;
    for (let i = 0; i < n; i++) Object.keys(a);
  },
  sortNumbers(n) {
    range(n)
      .map(i => (i * 7919) % 100003)
      .sort((a, b) => a - b);
  },
  sortStrings(n) {
    range(n)
      .map(i => 'w' + ((i * 7919) % 100003))
      .sort();
  },
  concatMany(n) {
    [].concat(...range(n / 10).map(() => range(10)));
  },
  flatten(n) {
    range(n)
      .map(i => [i, [i]])
      .flat(2);
  },
  readFrozen(n) {
    const a = Object.freeze(range(n));
    for (let i = 0; i < n; i++) a.at(i);
  },
  typedSubarrays(n) {
    let a = new Uint8Array(n);
    while (a.length) a = a.subarray(1);
  },
};
