// The built-ins take shortcuts while nothing could tell. Each is used, and then something that can tell is set up.
function show(label, value) {
  console.log(label, JSON.stringify(value));
}
function forIn(object) {
  const keys = [];
  for (const key in object) keys.push(key);
  return keys;
}

const parent = Object.defineProperty({}, "hidden", { value: 1, configurable: true });
const child = Object.assign(Object.create(parent), { b: 1, 2: 1, a: 1, 1: 1 });
show("for-in", forIn(child));
Object.defineProperty(parent, "hidden", { enumerable: true });
show("for-in, inherited", forIn(child));
const dictionary = { first: 1, second: 2, third: 3, [Symbol()]: 4 };
delete dictionary.first;
dictionary.first = 5;
Object.defineProperty(dictionary, "third", { enumerable: false });
show("dictionary", [Object.keys(dictionary), forIn(dictionary), { ...dictionary }]);
const shrinking = { a: 1, b: 2, c: 3 };
for (const key in shrinking) show("visited", [key, delete shrinking.b]);
show("holes and strings", [forIn([1, , 3]), Object.keys("ab"), forIn(new Uint8Array(2))]);

const source = { x: 1, get y() { delete this.z; return 2; }, z: 3 };
show("spread", [{ ...{ x: 1, y: 2 } }, { get x() { return 0; }, ...source }]);
show("assign", Object.assign({}, { x: 1, y: 2 }));
Object.defineProperty(Object.prototype, "y", { set(value) { this.seen = value; }, configurable: true });
show("assign, setter", [Object.assign({}, { x: 1, y: 2 }), { ...{ x: 1, y: 2 } }]);
delete Object.prototype.y;

show("iterators", [[...new Set([1, 2, 1])], Array.from(new Map([[1, 2]])), Object.fromEntries([7].entries())]);
const setIterators = Object.getPrototypeOf(new Set().values());
const next = setIterators.next;
setIterators.next = function () {
  const result = next.call(this);
  return { done: result.done, value: result.value * 10 };
};
show("iterators, replaced", [...new Set([1, 2])]);

class Marked extends Array {}
show("species", [1, 2].slice(1) instanceof Marked);
Object.defineProperty(Array, Symbol.species, { value: Marked });
show("species, replaced", [[1, 2].slice(1), [1].concat(2), [1].map(String)].map((array) => array instanceof Marked));

const text = "aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaab";
show("indexOf", [text, `${text}€`].map((it) => ["aab", "b", "ac", "€", "b€", "", "š"].map((needle) => it.indexOf(needle, 1))));
show("localeCompare", ["b", "B", "a1", "A", "á", "_z", "ab", "Aa"].sort((a, b) => a.localeCompare(b)));
show("case", ["ΑΣ\ud800ß".toLowerCase(), "ß\udc00é".toUpperCase(), "e\u0301\ud800\ufb01".normalize("NFKC")]);
const long = Array.from({ length: 300 }, (_, index) => ({ index, toString: () => `${index % 3}`.padEnd(8000) }));
show("stable sort", long.sort().every((item, at) => item.index === (at % 100) * 3 + Math.floor(at / 100)));

show("match", ["a1b22".match(/(\d)+/g), RegExp.$1, /x(y)/.test("z"), RegExp.lastMatch, "a1b2".split(/(\d)(x)?/)]);
show("replace", "a1b2".replace(/\d/g, (digit) => `${RegExp.lastMatch}${/(\d)/.exec(digit)[1]}`));
RegExp.prototype.exec = () => null;
show("exec, replaced", [/a/.test("a"), "a".replace(/a/g, "b"), "a".match(/a/)]);

const spread = [];
for (let power = 0; power < 32; power++) spread[2 ** power] = power;
show("doubling indices", [spread.length, Object.keys(spread).length]);

// Each length is copied, compared and searched for in a way of its own.
let faults = 0;
const letters = Array.from({ length: 90 }, (_, index) => String.fromCharCode(33 + index));
for (let length = 0; length <= 40; length++) {
  const word = letters.slice(0, length).join("");
  for (let at = 0; at < length; at++) {
    const other = word.slice(0, at) + "~" + word.slice(at + 1);
    if (word[at] !== letters[at] || word === other || [other, word].indexOf(word) !== 1) faults++;
    for (const end of ["", "€"]) if ((other.repeat(12) + word + end).indexOf(word) !== 12 * length) faults++;
  }
}
show("lengths", faults);

// A long queue gives up the front of its storage, while collections come and go.
const queue = Array.from({ length: 3000 }, (_, index) => ({ index }));
let served = 0;
for (let next = queue.length; queue.length > 0; served++) {
  if (queue.shift().index !== served) break;
  if (next < 40000) queue.push({ index: next++, load: new Array(20) });
}
show("queue", served);
const numbers = Array.from({ length: 600 }, (_, index) => index + 0.5);
delete numbers[1];
show("shift", [numbers.shift(), numbers.shift(), numbers.unshift("a"), numbers[1], numbers.at(-1), numbers[599]]);
