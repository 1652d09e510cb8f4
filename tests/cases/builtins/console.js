// What `console` prints for each kind of value.
console.log("text", 1, -0, 1.5, 10n, null, undefined, true, Symbol("s"), [""], ["it's", `"'`, "a\n\x01\ud800"]);
console.log({ a: 1, "b-c": "x", 3: [], [Symbol("k")]: {}, get g() {}, set s(v) {}, get both() {}, set both(v) {} });
console.log({ a: { b: { c: { d: 1 }, e: [1], f: {} } } }, [[[[1]]]]);
console.log([1, , , 4, ,], new Array(5), Object.assign([1], { extra: true }));
console.log(Array.from({ length: 120 }, (_, index) => index * 7));
console.log("alpha beta gamma delta epsilon zeta eta theta iota kappa lambda mu".split(" "));
console.log({ first: "a".repeat(30), second: "b".repeat(30), third: ("c".repeat(40) + "\n").repeat(2) });
console.log(new Map([["a", { b: 1 }], [{}, [2]]]), new Set([1, "x"]), new Map(), new WeakSet(), new WeakRef({ a: 1 }));
console.log(new Map([[1, 2]]).entries(), new Set([1, 2]).values(), [][Symbol.iterator]());
class Point { x = 1; }
class Pixel extends Point { static depth = 8; }
class List extends Array {}
console.log(new Pixel(), Point, Pixel, List.of(1, 2), Object.create(null), JSON);
console.log(function f() {}, () => {}, [].push, (function bound() {}).bind(), (function () { return arguments; })(1, 2));
console.log(/a\/[/]/gi, new String("ab"), new Boolean(false), Object(Symbol("w")));
const ring = { name: "ring", items: [] };
ring.items.push(ring, { ring });
console.log(ring);
function bare(error) {
  error.stack = `${error.name}: ${error.message}`;
  return error;
}
console.log(Object.assign(bare(new RangeError("outer", { cause: bare(new Error("inner")) })), { code: 7 }));
console.log("%s is %d%% of %O %j%c.", "one", "50", { a: "b" }, { c: [1] }, "color: red", "left", { over: 1 });
console.log("%s %s %x", 1);
console.dir({ a: { b: { c: { d: { e: 1 } } } } }, { depth: null });
console.group("group");
console.log("two\nlines");
console.count();
console.count();
console.countReset();
console.count();
console.groupEnd();
console.table([{ a: 1, b: "x" }, { a: [1, 2], c: null }, 3]);
console.table({ one: { a: 1, b: 2 } }, ["b"]);
console.log(performance.now() <= performance.now());
