// A map against a list of its entries, while it grows, shrinks and is cleared under its iterators.
let seed = 1;
const random = limit => (seed = (seed * 48271) % 2147483647) % limit;
const objects = Array.from({ length: 100 }, () => ({}));
const keyOf = n => [n, n + 0.5, 'key' + n, BigInt(n), objects[n]][n % 5];

const map = new Map();
// Every entry that was ever added. One that has been deleted has no value.
const log = [];
const live = [];
let readers = [];
let steps = 0;
for (let step = 0; step < 4000; step++) {
  const n = random(step % 1000 < 200 ? 6 : 100);
  const isGrowing = step % 1000 < 600;
  if (step % 1700 == 1699) {
    map.clear();
    for (const entry of live.splice(0)) if (entry) entry.value = undefined;
  } else if (random(20) < (isGrowing ? 15 : 1)) {
    map.set(keyOf(n), { step });
    if (!live[n]) log.push((live[n] = {}));
    live[n].value = step;
  } else {
    if (map.delete(keyOf(n)) !== Boolean(live[n])) console.log('wrong deletion', step);
    if (live[n]) live[n] = live[n].value = undefined;
  }
  const other = random(100);
  if (map.get(keyOf(other))?.step !== live[other]?.value) console.log('wrong value', step);

  if (readers.length < 4) readers.push({ iterator: map.values(), next: 0 });
  if (random(3) > 0) continue;
  const reader = readers[random(readers.length)];
  while (reader.next < log.length && log[reader.next].value === undefined) reader.next++;
  const { value, done } = reader.iterator.next();
  if (value?.step !== log[reader.next++]?.value) console.log('wrong step', step);
  if (done) readers = readers.filter(it => it !== reader);
  steps++;
}
console.log(steps, map.size);

// Old tables are given new cells.
const weak = new WeakMap();
for (let round = 0; round < 20; round++) {
  for (const key of objects) weak.set(key, [round]).set({}, key);
}
console.log(objects.every(key => weak.get(key)[0] === 19));

const iterator = new Set([1, 2, 3, -0, 0, NaN, NaN]).values();
iterator.next();
console.log([...iterator], [...iterator], Array.from(new Map([[1, 2], [1, 3]])));
console.log(new Set([1, , 2]), new Map([[1, 2], [3], { 0: 4, get 1() { return 5; } }]));
class Doubling extends Set { add(value) { return super.add(value * 2); } }
console.log([...new Doubling([1, 2])]);
Set.prototype.add = WeakSet.prototype.add;
try { new Set([{}]); } catch (error) { console.log(error.name); }
