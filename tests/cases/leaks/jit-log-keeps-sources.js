// flags: --max-heap 64M
// The log of compilations keeps neither a dropped function nor its source.
const comment = '/*' + 'x'.repeat(1e5) + '*/';
for (let i = 0; i < 6000; i++) {
  const f = Function('a', comment + 'return a * ' + i);
  for (let j = 0; j < 4000; j++) f(j);
}
console.log('done');
