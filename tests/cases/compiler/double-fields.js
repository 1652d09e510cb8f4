// A double field may hold a whole number in the encoding of a double. No reader may be able to tell.
class Body {
  #mass = 0.5;
  x = 0.5;
  move(step) {
    this.x += step;
    this.#mass += step;
  }
  weighs(mass) {
    return this.#mass === mass;
  }
}
const body = new Body();
const crowd = ['a', 'b', 'c', 'd', 'e', 'f'].map(key => ({ [key]: 1, x: 0.5 }));
const names = ['zero', 'one', 'two'];
const readers = {
  same: it => it.x === 2,
  index: it => names[it.x],
  key: it => new Map([[2, 'found']]).get(it.x),
  choice(it) {
    switch (it.x) {
      case 2: return 'two';
      default: return 'other';
    }
  },
  element: it => [it.x, 'text'].indexOf(2),
  copy: it => ({ other: it.x }).other === 2,
  spread: it => Object.is({ ...it }.x, 2),
  values: it => Object.values(it).includes(2),
  descriptor: it => Object.is(Object.getOwnPropertyDescriptor(it, 'x').value, 2),
  computed: it => it[names.length ? 'x' : 'y'] === 2,
  manyShapes: it => [...crowd, it].filter(one => one.x === 2).length,
  json: it => JSON.stringify(it),
  text: it => it.x + '',
};
for (const [name, read] of Object.entries(readers)) {
  let answer;
  for (let i = 0; i < 3000; i++) {
    body.move(1.5);
    answer = read(body);
    body.move(-1.5);
  }
  console.log(name, answer);
}
body.move(1.5);
console.log(body.weighs(2));

// The values of a frame and of a removed object, when the code leaves.
function leave(it, extra) {
  const x = it.x;
  const pair = { first: x, list: [x, 'text'] };
  const sum = extra + 1;
  return [x === 2, pair.first === 2, pair.list[0] === 2, sum];
}
for (let i = 0; i < 20000; i++) leave(body, i);
console.log(leave(body, 'text').join());

const scale = (it, factor) => { it.x = it.x * factor; };
for (let i = 0; i < 20000; i++) scale(body, i & 1 ? 0.25 : 4);
for (const factor of [-0, Infinity]) {
  scale(body, factor);
  console.log(Object.is(body.x, -0), Object.is(body.x, NaN), body.x === body.x);
}
