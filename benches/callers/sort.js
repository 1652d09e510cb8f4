// One generic sort and one binary search, used with six orders on six kinds of record.
function sort(items, compare) {
  for (let i = 1; i < items.length; i++) {
    const item = items[i];
    let j = i - 1;
    for (; j >= 0 && compare(items[j], item) > 0; j--) items[j + 1] = items[j];
    items[j + 1] = item;
  }
}

function rank(items, wanted, compare) {
  let low = 0;
  let high = items.length;
  while (low < high) {
    const middle = (low + high) >> 1;
    if (compare(items[middle], wanted) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

function rotate(items, by) {
  for (let i = 0; i < items.length; i++) {
    const other = (i * 5 + by) % items.length;
    const item = items[i];
    items[i] = items[other];
    items[other] = item;
  }
}

function table(make, compare) {
  return { rows: Array.from({ length: 12 }, (_, i) => make((i * 37) % 101)), probe: make(50), compare };
}

const numbers = table(n => n, (a, b) => a - b);
const tasks = table(n => ({ priority: n }), (a, b) => b.priority - a.priority);
const dates = table(n => ({ year: n >> 3, month: n & 7 }), (a, b) => a.year - b.year || a.month - b.month);
const spans = table(n => ({ start: 3, end: 3 + n }), (a, b) => a.end - a.start - (b.end - b.start));
const pairs = table(n => [n, -n], (a, b) => a[1] - b[1]);
const names = table(n => ({ id: 0, name: 'x'.repeat(n) }), (a, b) => a.name.length - b.name.length);

const jobs = [
  () => (sort(numbers.rows, numbers.compare), rank(numbers.rows, numbers.probe, numbers.compare)),
  () => (sort(tasks.rows, tasks.compare), rank(tasks.rows, tasks.probe, tasks.compare)),
  () => (sort(dates.rows, dates.compare), rank(dates.rows, dates.probe, dates.compare)),
  () => (sort(spans.rows, spans.compare), rank(spans.rows, spans.probe, spans.compare)),
  () => (sort(pairs.rows, pairs.compare), rank(pairs.rows, pairs.probe, pairs.compare)),
  () => (sort(names.rows, names.compare), rank(names.rows, names.probe, names.compare)),
];
const tables = [numbers, tasks, dates, spans, pairs, names];

function run(rounds) {
  let checksum = 0;
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < jobs.length; i++) {
      rotate(tables[i].rows, round & 3);
      checksum = (checksum * 31 + jobs[i]() + tables[i].rows.length) | 0;
    }
  }
  return checksum;
}

console.log(run(500000));
