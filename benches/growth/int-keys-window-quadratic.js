// Pins that listing an object's integer keys costs no more for all the keys that it once had.
const pending = {};
let total = 0;
for (let id = 0; id < 50000; id++) {
  pending[id] = id;
  delete pending[id - 10];
  total += Object.keys(pending).length;
}
console.log(total);
