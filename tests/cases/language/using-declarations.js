// Resources are disposed of in reverse, however their block is left, and errors from disposal suppress earlier ones.
let trail;
const resource = (name, fails) => ({
  [Symbol.dispose]() {
    trail += name;
    if (fails) throw name;
  },
});
const describe = (error) => (error.suppressed ? `${describe(error.error)} over ${describe(error.suppressed)}` : error);

function leave(how, fails) {
  for (using each of [resource('x'), resource('y')]) {
    using a = resource('a', fails), nothing = null;
    if (how === 'break') break;
    using b = resource('b', fails);
    if (how === 'continue') continue;
    if (how === 'return') return 'returned';
    if (how === 'throw') throw 'body';
    trail += '.';
  }
  return 'ended';
}

for (let i = 0; i < 2000; i++) leave('fall', false);
for (const fails of [false, true]) {
  for (const how of ['fall', 'break', 'continue', 'return', 'throw']) {
    trail = '';
    try {
      console.log(how, leave(how, fails), trail);
    } catch (error) {
      console.log(how, describe(error), trail);
    }
  }
}

async function turnsTaken(body) {
  let turns = 0;
  let isDone = false;
  body().then(() => (isDone = true));
  for (; !isDone; turns++) await null;
  return turns;
}

(async () => {
  const slow = { async [Symbol.asyncDispose]() {} };
  console.log('none', await turnsTaken(async () => {}));
  console.log('two empty', await turnsTaken(async () => { await using a = null, b = null; }));
  console.log('two slow', await turnsTaken(async () => { await using a = slow, b = slow; }));
  console.log('slow and empty', await turnsTaken(async () => { await using a = slow, b = null; }));
})();
