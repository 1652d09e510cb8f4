// The load of a double field takes the place of an element, once its array has been removed.
const point = { x: 0.5, y: 0.5 };
for (let i = 0; i < 9; i++) Object.assign(point, { x: i + 0.5, y: i + 0.25 });

function swap(p) {
  [p.x, p.y] = [p.y, p.x];
}
function isLastTwo(p, first) {
  return [first, p, p.x].at(-1) === 2;
}
function set(p, half) {
  p.x = half + 0.5;
}

let twos = 0;
for (let i = 0; i < 30000; i++) {
  set(point, (i & 3) + 0.5);
  if (isLastTwo(point, i)) twos++;
  swap(point);
}
console.log(twos, point.x, point.y);

var left = 0.5, right = 3;
for (let i = 0; i < 9; i++) left += 1;
function swapGlobals() {
  [left, right] = [right, left];
}
for (let i = 0; i < 30001; i++) swapGlobals();
console.log(left, right);
