// Operations for `benches/scaling`. Each should take a time in proportion to n, or to n log n.

const records = n => Array.from({ length: n }, (_, i) => ({ id: i, name: 'n' + i, tags: [i / 4] }));
const roundTrip = value => JSON.parse(JSON.stringify(value));
const operations = {
  manyRecords(n) {
    roundTrip(records(n));
  },
  manyKeys(n) {
    roundTrip(Object.fromEntries(records(n).map(record => [record.name, record.id])));
  },
  manyEscapes(n) {
    roundTrip('line\n"é€"'.repeat(n));
  },
  indented(n) {
    JSON.parse(JSON.stringify(records(n), null, 2));
  },
  withCallbacks(n) {
    const same = (key, value) => value;
    JSON.parse(JSON.stringify(records(n), same), same);
  },
};
