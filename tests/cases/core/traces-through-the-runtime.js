// Compiled frames are found by their frame pointers, which Rust code does not keep. So each way
// through the runtime must hand on where the frames before it are.
const ours = ["leaf", "way", "middle", "outer"];
function namesIn(error) {
  const names = error.stack.split("\n").slice(1).map(line => /at (?:\w+\.)?(\w+)/.exec(line)?.[1]);
  return names.filter(name => ours.includes(name)).join(" ");
}

let seen;
function leaf(turn) {
  if (turn % 500 === 499) seen = new Error();
  return turn & 7;
}

const bound = leaf.bind(null);
const holder = { turn: 0, get value() { return leaf(this.turn); } };
const trap = new Proxy({}, { get: (_, key) => leaf(Number(key)) });
class Made { constructor(turn) { this.value = leaf(turn); } }
function* steps(turn) { yield leaf(turn); }

const ways = {
  plain: function way(turn) { return leaf(turn); },
  bound: function way(turn) { return bound(turn); },
  spread: function way(turn) { return leaf(...[turn]); },
  reflect: function way(turn) { return Reflect.apply(leaf, null, [turn]); },
  getter: function way(turn) { holder.turn = turn; return holder.value; },
  proxy: function way(turn) { return trap[turn]; },
  construct: function way(turn) { return Reflect.construct(Made, [turn]).value; },
  conversion: function way(turn) { return +{ valueOf: () => leaf(turn) }; },
  callback: function way(turn) { return "x".replace("x", () => leaf(turn)).length; },
  generator: function way(turn) { return steps(turn).next().value; },
  loop: function way(turn) {
    const rounds = turn === 2999 ? 20000 : 1;
    let sum = 0;
    for (let round = 1; round <= rounds; round++) sum += leaf(round === rounds ? turn : 0);
    return sum;
  },
  // The error is made after the callback has returned, and other compiled code has run.
  afterwards: function way(turn) {
    try {
      return "x".repeat({ valueOf: () => String(leaf(turn)).length - (turn === 2999 ? 2 : 0) }).length;
    } catch (error) {
      seen = error;
      return 0;
    }
  },
};

function middle(way, turn, depth) { return depth ? middle(way, turn, depth - 1) + 1 : way(turn); }
function outer(way, turn) { return middle(way, turn, 2); }

for (const [name, way] of Object.entries(ways)) {
  const traces = new Set();
  for (let turn = 0; turn < 3000; turn++) {
    outer(way, turn);
    if (turn % 500 === 499) traces.add(namesIn(seen));
  }
  console.log(`${name}: ${[...traces].join(" | ")}`);
}
