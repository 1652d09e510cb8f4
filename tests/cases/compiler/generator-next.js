// Compiled code resumes a generator directly, and leaves the unusual calls to the interpreter.
let step;
let copies = 0;
function* echo(action) {
  for (let received = this?.first; ; ) received = yield action ? action(received) : received;
}
function compile() {
  step = Function("generator", "value", `return generator.next(value); // ${++copies}`);
  const warm = echo();
  for (let i = 0; i < 20000; i++) step(warm, i);
}
function show(generator, ...values) {
  compile();
  for (const value of values) {
    try {
      console.log(step(generator, value));
    } catch (error) {
      console.log(error.name ?? error);
    }
  }
}

show(echo.call({ first: "this" }), 1, 2.5, undefined);
// A throw finishes it, also when that comes from its own `next`.
show(echo((value) => { if (value) throw value; }), 0, "thrown", 0);
const reentered = echo(() => step(reentered));
show(reentered, 0, 0);
// The mode of an earlier call does not stick.
const stubborn = (function* () { for (;;) try { yield "plain"; } catch (error) { yield error; } })();
stubborn.next();
console.log(stubborn.throw("caught"));
show(stubborn, 0, 0);
// `yield*` passes on the very result.
const result = { value: 1, done: false, extra: true };
show((function* () { yield* { [Symbol.iterator]: () => ({ next: () => result }) }; })(), 0);
const { next } = echo();
show({ next }, 0);
show(Object.assign((async function* () {})(), { next }), 0);

function* fresh() {}
const prototypes = [fresh.prototype, {}, {}, null];
for (const prototype of prototypes) {
  fresh.prototype = prototype;
  console.log(Object.getPrototypeOf(fresh()) === prototype, Object.getPrototypeOf(fresh()) === prototype);
}
