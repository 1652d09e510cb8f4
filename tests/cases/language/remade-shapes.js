// Shapes die with their last object and are made again, and their ids go to others. No property is lost or misplaced.
function fill(keys, start) {
  const object = start;
  for (const key of keys) object[key] = key + '!';
  return object;
}

function check(object, keys) {
  const listed = [];
  for (const key in object) listed.push(key);
  if (listed.join() !== keys.join()) throw new Error(`${listed} are not ${keys}`);
  for (const key of keys) if (object[key] !== key + '!') throw new Error(`${key} is ${object[key]}`);
}

class Record {}
let seed = 1, checked = 0;
const survivors = [];
for (let round = 0; round < 6000; round++) {
  const keys = [];
  for (let field = 0; field < 24; field++) {
    seed = seed * 48271 % 2147483647;
    if (seed & 64) keys.push(field < 20 ? 'f' + field : `f${field}_${round % 50}`);
  }
  const object = fill(keys, [{}, new Record(), Object.create(null)][round % 3]);
  if (round % 7 === 0) Object.freeze(object);
  check(object, keys);

  // A survivor shares its table with longer objects, which die, and it then grows in another direction.
  if (round % 10 === 0) survivors.push({ keys: keys.slice(0, 9), object: fill(keys.slice(0, 9), {}) });
  const survivor = survivors[seed % survivors.length];
  check(fill(['longer' + round], { ...survivor.object }), [...survivor.keys, 'longer' + round]);
  if ('longer' + round in survivor.object) throw new Error('a key of a longer object shows');
  if (round % 5 === 0) {
    survivor.keys.push('own' + round);
    fill(['own' + round], survivor.object);
  }
  check(survivor.object, survivor.keys);
  checked++;
}
console.log(checked, survivors.length);

// A key that was missing is found once a prototype gets it, however long ago the cache was filled.
const top = {}, bottom = Object.create(Object.create(top));
const readLate = object => object.late;
for (let i = 0; i < 30000; i++) if (readLate(bottom) !== undefined || [i, {}].length !== 2) throw new Error('early');
top.late = 'late';
console.log(readLate(bottom));
