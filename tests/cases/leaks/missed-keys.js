// flags: --max-heap 16M
// A cache for a missing key watches each prototype, and those watches go with the cache.
let object = { a: 1 };
for (let depth = 0; depth < 8; depth++) object = Object.create(object);
for (let i = 0; i < 200000; i++) eval(`object.k${i}`);
console.log('done');
