// A function is lowered at its first call, long after the code around it. It must see the same
// variables as if it had been lowered with that code.

function attempt(f) {
  try { return f(); } catch (error) { return error.name; }
}

// Dead zones.
(function () {
  function early() { return late; }
  const before = () => { return late; };
  console.log(attempt(early), attempt(before));
  let late = 1;
  const after = () => { return late; };
  console.log(early(), before(), after());
})();

// A variable that only a function that has not run yet writes.
(function () {
  let mode = 1;
  const read = () => { return mode; };
  const write = () => { (() => { [mode] = [2]; })(); };
  let sum = 0;
  for (let i = 0; i < 5000; i++) {
    if (i === 4000) write();
    sum += read();
  }
  console.log(sum);
})();

// Parameters do not see the variables of the body.
(function () {
  let shadowed = 'outer';
  function f(get = () => { return shadowed; }) { var shadowed = 'inner'; return [get(), shadowed]; }
  console.log(f().join());
})();

// What an arrow takes from a constructor.
class Base { greet() { return 'base'; } }
class Derived extends Base {
  #count = 1;
  get #twice() { return this.#count * 2; }
  static #made = 0;
  constructor() {
    const readThis = () => { return this; };
    const build = () => { return (() => { super(); })(); };
    console.log(attempt(readThis));
    build();
    this.report = () => { return [super.greet(), new.target.name, this.#twice, ++Derived.#made]; };
  }
}
console.log(new Derived().report().join());

// Scopes that change while the program runs.
(function () {
  var name = 'declared';
  (function () {
    const read = function () { return name; };
    eval('var name = "from eval"');
    console.log(read());
  })();
  with ({ name: 'from with' }) var read = function () { return name; };
  console.log(read());
  const fromEval = eval('let own = 1; () => { return [own, later]; }');
  console.log(attempt(fromEval));
  let later = 2;
  console.log(fromEval().join());
})();

// Each turn of a loop has its own variable.
const turns = [];
for (let i = 0; i < 3; i++) turns.push(function self() { return i + self.name; });
console.log(turns.map(f => f()).join());

// What a function is does not wait for its call.
const uncalled = async function* named(a, b = 1) { /* kept */ yield '\ud800'; };
console.log(uncalled.name, uncalled.length, String(uncalled));
uncalled().next().then(({ value }) => { console.log(value.charCodeAt(0)); });
