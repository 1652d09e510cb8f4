// Shared map, filter and fold helpers, called from many pipelines over different kinds of element.
function map(list, transform) {
  const result = [];
  for (let i = 0; i < list.length; i++) result.push(transform(list[i]));
  return result;
}

function filter(list, keep) {
  const result = [];
  for (let i = 0; i < list.length; i++) if (keep(list[i])) result.push(list[i]);
  return result;
}

function fold(list, start, step) {
  let result = start;
  for (let i = 0; i < list.length; i++) result = step(result, list[i]);
  return result;
}

const count = 24;
const range = Array.from({ length: count }, (_, i) => i);
const orders = range.map(i => ({ price: 3 + i % 7, quantity: 1 + i % 4 }));
const people = range.map(i => ({ name: 'p' + i, age: 10 + i * 3 }));
const points = range.map(i => ({ x: i - 9, y: 7 - i, z: i % 5 }));
const words = range.map(i => 'word'.repeat(1 + i % 3));

// The steps come from data, as they do in a query library, so no call site names them.
const revenue = { list: orders, keep: o => o.quantity > 1, value: o => o.price * o.quantity, step: (a, b) => a + b };
const oldest = { list: people, keep: p => p.age >= 18, value: p => p.age, step: (a, b) => (a > b ? a : b) };
const reach = { list: points, keep: p => p.z !== 0, value: p => p.x * p.x + p.y * p.y, step: (a, b) => a ^ b };
const letters = { list: words, keep: w => w.length > 4, value: w => w.length, step: (a, b) => a + 2 * b };
const odd = { list: range, keep: n => (n & 1) === 1, value: n => n * n, step: (a, b) => a | b };
const mixed = { list: range, keep: n => n % 3 === 0, value: n => n + 5, step: (a, b) => (a * 3 + b) & 0xffff };

const reports = [
  q => fold(map(filter(q.list, q.keep), q.value), 0, q.step),
  q => fold(map(filter(q.list, q.keep), q.value), 1, q.step),
  q => fold(map(filter(q.list, q.keep), q.value), 2, q.step),
  q => fold(map(filter(q.list, q.keep), q.value), 3, q.step),
  q => fold(map(filter(q.list, q.keep), q.value), 4, q.step),
  q => fold(map(filter(q.list, q.keep), q.value), 5, q.step),
];
const queries = [revenue, oldest, reach, letters, odd, mixed];

function run(rounds) {
  let checksum = 0;
  for (let round = 0; round < rounds; round++) {
    for (let i = 0; i < queries.length; i++) checksum = (checksum * 31 + reports[i](queries[i])) | 0;
  }
  return checksum;
}

console.log(run(600000));
