// After a call, one test stands for both a throw and an invalidation, which may also come together.
var factor = 2;
function leaf(x) {
  for (const action of actions) action();
  return x;
}
// With a spread of an unknown list these stay calls.
const middle = (values) => leaf(...values) * factor;
const outer = (values) => middle(...values) + factor;
function guarded(values) {
  try {
    return outer(...values);
  } catch (error) {
    return `${error} ${factor}`;
  }
}

let actions = [];
const fail = () => { throw 'thrown'; };
const invalidate = () => { factor++; };
for (const next of [[fail], [invalidate, fail], [fail], [invalidate], []]) {
  actions = [];
  for (let i = 0; i < 5000; i++) guarded([[[1]]]);
  actions = next;
  console.log(guarded([[[10]]]));
}
