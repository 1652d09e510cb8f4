// flags: --max-heap 32M
// Records with 30 optional fields nearly all have new shapes, which go with the records.
let seed = 1;
for (let i = 0; i < 100000; i++) {
  let text = '{"id":1';
  for (let field = 0; field < 30; field++) if ((seed = seed * 48271 % 2147483647) & 64) text += `,"f${field}":1`;
  JSON.parse(text + '}');
}
console.log('done');
