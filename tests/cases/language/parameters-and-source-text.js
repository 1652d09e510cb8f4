// Corners of a function's parameters, its arguments object and its text.
function repeated(x, y, x) { return `${x} ${y}`; }
for (let i = 0; i < 2000; i++) repeated(1, 2, 3);
console.log(repeated(1, 2, 3), '|', repeated(1, 2));

console.log((function (linked) { return Object.prototype.toString.call(arguments); })(1));

class Commented {
  static /* not part of it */ method(/* part of it */) {}
}
console.log(Commented.method.toString());

const Generator = Object.getPrototypeOf(function* () {}).constructor;
console.log(JSON.stringify(Generator('a', 'b', 'yield a; yield b').toString()), ...Generator('a', 'yield a')(7));
