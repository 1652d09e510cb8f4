// The accesses of compiled C: an address that is shifted into an index, and a sign that is extended.
const buffer = new ArrayBuffer(64);
const bytes = new Int8Array(buffer), halves = new Int16Array(buffer), words = new Int32Array(buffer);
bytes.forEach((_, index) => (bytes[index] = index * 37));
const extend = p => [(bytes[p] << 24) >> 24, (bytes[p] << 25) >> 25, (bytes[p] << 24) >> 16, (halves[p] << 16) >> 16, (halves[p] << 24) >> 24];
function swap(p, value) {
  const old = words[p >> 2];
  words[p >> 2] = value;
  return old;
}
for (let i = 0; i < 30000; i++) {
  extend(i & 31);
  swap(60, i);
}
console.log([2, 5, 6, 31].map(extend).join(' '));
console.log([63, 0, -1, -4, -2147483648, 64].map(p => swap(p, 7)).join(), words.join());
