// The methods that work on the storage of a plain array must agree with their generic steps, which
// they take for an object that is only like an array.
let seed = 1;
const random = limit => (seed = (seed * 48271) % 2147483647) % limit;
const objects = [{}, {}];
const values = [1, 2, 0, -0, 0.5, NaN, 2 ** 32, 'a', 'a'.repeat(20), undefined, null, 3n, ...objects];
const same = (a, b) =>
  a.length === b.length && Array.from({ length: a.length }).every((_, i) => i in a === i in b && Object.is(a[i], b[i]));

let checks = 0;
for (const length of [0, 5, 40, 300]) {
  for (const kinds of [3, 7, values.length]) {
    const pick = () => values[random(kinds)];
    const array = Array.from({ length }, pick);
    delete array[3];
    const model = { ...array, length };
    for (let step = 0; step < 24; step++) {
      const [name, ...args] = [
        ['shift'],
        ['splice', random(8), random(6)],
        ['splice', random(8), random(6), pick(), pick()],
        ['splice', -random(8), 2],
        ['unshift', pick()],
        ['push', pick()],
        ['indexOf', values[random(values.length)], random(3)],
        ['lastIndexOf', values[random(values.length)]],
        ['includes', values[random(values.length)], -random(50)],
        ['toReversed'],
        ['toSpliced', random(8), random(3), pick()],
        ['slice', random(4), random(12)],
      ][step % 12];
      const actual = array[name](...args);
      const expected = Array.prototype[name].apply(model, args);
      const agrees = Array.isArray(actual) ? same(actual, expected) : Object.is(actual, expected);
      if (!agrees || !same(array, model)) console.log('differs', length, kinds, name, args);
      checks++;
    }
  }
}
console.log(checks);

// A queue of new objects, across collections.
const queue = Array.from({ length: 400 }, (_, id) => ({ id }));
let total = 0;
for (let id = 400; id < 3000; id += 3) {
  queue.push({ id }, { id: id + 1 }, { id: id + 2 });
  total += queue.shift().id + queue.splice(1, 2)[1].id;
}
console.log(total, queue.length, queue[0].id);

const grown = [1.5];
grown.length = 600;
grown[2] = 'x';
console.log(grown.shift(), grown.length, Object.keys(grown), [...grown].length, 0 in [...grown]);
const fixed = Object.defineProperty([1, 2], 'length', { writable: false });
console.log(Reflect.set(fixed, 'length', 0), Reflect.set(Object.seal([1, 2]), 'length', 1));

console.log([1].concat([0.5, , 2], 'a', [[3]], { length: 1 }, Object.freeze([4])));
console.log([1].concat({ length: 1, 0: 'spread', [Symbol.isConcatSpreadable]: true }, new Proxy([2], {})));
console.log([, 0.5].with(1, 'a'), [3, , 1].toSorted(), [3, undefined, , 1].sort(), [2.5, 10, 1].sort());
const shrinking = [3, 2, 1];
console.log(shrinking.sort((a, b) => ((shrinking.length = 1), a - b)));

function linked(a, b) {
  a = 'new';
  const before = [].slice.call(arguments);
  delete arguments[0];
  a = 'unseen';
  b = 'seen';
  return [before, [].slice.call(arguments), Array.of.apply(null, arguments)];
}
console.log(JSON.stringify([linked(1, 2, 3), linked(1), linked()]));

Array.prototype[1] = 'inherited';
const inheriting = [[...[0, , 2]], [0, , 2].concat([]), Array.from([0, , 2]), [0, , 2].toReversed()];
delete Array.prototype[1];
Array.prototype.length = 0;
console.log(inheriting);
Array.prototype[Symbol.isConcatSpreadable] = false;
console.log([1].concat([2]));
