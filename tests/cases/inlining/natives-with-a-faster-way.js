//@ flags: --no-auto-optimize
// These have faster ways than a generic call, and keep the reason that released versions gave them.
function* count() { for (;;) yield 1; }
const counter = count();

function f(object, text, big) {
  text.slice(1); //~ not-inlined slice reason=native
  String(1); //~ not-inlined String reason=native
  object.hasOwnProperty(text); //~ not-inlined hasOwnProperty reason=native
  Object.hasOwn(object, text); //~ not-inlined hasOwn reason=native
  BigInt(text.length); //~ not-inlined BigInt reason=native
  BigInt.asUintN(64, big); //~ not-inlined asUintN reason=native
  counter.next(); //~ not-inlined next reason=native
}
for (let i = 0; i < 5; i++) f({ ab: 1 }, 'ab', 1n);
%OptimizeFunctionOnNextCall(f);
f({ ab: 1 }, 'ab', 1n);
