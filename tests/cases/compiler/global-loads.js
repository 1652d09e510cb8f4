// Loads of one global share their feedback, and must each still see what is there at that moment.
const define = (value) => { globalThis.late = value; };
function read(step) {
  const before = typeof late;
  step();
  return `${before} ${typeof late} ${late}`;
}
define(1);
for (let i = 0; i < 3000; i++) read(() => {});
console.log(read(() => define('text')));
try {
  read(() => delete globalThis.late);
} catch (error) {
  console.log(error.name);
}
console.log(read(() => define(2)));
