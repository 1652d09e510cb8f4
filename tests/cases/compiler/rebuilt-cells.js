// Objects, arrays, contexts and closures that were never made come back whole, shared and current when a guard fails.
class Pair {
  constructor(left, right) {
    this.left = left;
    this.right = right;
  }
}

function grow(pair, by) {
  pair.left += by;
  return pair;
}

function work(n, late) {
  const inner = [n, n + 0.5];
  const pair = new Pair(n, inner);
  const twice = { first: pair, second: pair };
  let calls = 0;
  const count = () => ++calls;
  for (let i = 0; i < 3; i++) grow(pair, count());
  if (n & 1) pair.odd = true;
  const sum = grow(twice.first, late).left;
  if (typeof sum === 'string') return JSON.stringify([twice, twice.first === twice.second, count(), calls]);
  return sum + inner[1] + calls;
}

function total() {
  let sum = 0;
  for (let i = 0; i < arguments.length; i++) sum += arguments[i];
  return sum;
}

function forward() {
  return total.apply(this, arguments);
}

function pack(n, last) {
  return forward(n, 2, last);
}

let sum = 0;
for (let n = 0; n < 30000; n++) sum += work(n, 1) + pack(n, 3);
console.log(sum);
console.log(work(7, '!'), work(8, '?'), pack(1, 'x'));
