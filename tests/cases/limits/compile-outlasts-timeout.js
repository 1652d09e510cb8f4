// flags: --timeout 1s --max-heap 128M
// Two thousand values that live across as many calls cost too much to compile, and are refused at once.
const names = Array.from({ length: 2000 }, (_, i) => 'v' + i);
const f = Function('g', `const ${names.map((v, i) => `${v} = g(${i})`)}; return [${names}];`);
for (let i = 0; i < 1200; i++) f(String);
for (let i = 0; i < 3e6; i++); // any work: it moves the clock on to the tick at which the code is due
console.log('done');
