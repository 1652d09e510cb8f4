// flags: --max-heap 16M
// Neither a transition nor a watch keeps a key of 100 KB.
const padding = 'k'.repeat(1e5), empty = {};
for (let i = 0; i < 600; i++) {
  const object = {};
  object[padding + i] = i;
  Function('object', 'key', 'return object[key]')(empty, padding + -i);
}
console.log('done');
