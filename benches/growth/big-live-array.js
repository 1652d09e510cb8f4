// Pins that one store into a large old array does not make each young collection scan all of it.
const timeBeside = size => {
  const live = [];
  for (let i = 0; i < size; i++) live.push({ i });
  const start = Date.now();
  for (let i = 0; i < 20000; i++) {
    live[i % size] = { i };
    for (let j = 0; j < 1000; j++) globalThis.garbage = { a: j, b: [j] };
  }
  return Date.now() - start;
};
const small = timeBeside(1e3),
  large = timeBeside(1e7);
console.log(large < 2.5 * small + 100);
