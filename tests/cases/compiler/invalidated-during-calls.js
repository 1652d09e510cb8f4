// An assumption that fails while a call is in progress is not used after it, however the call ends.
function Counter() {}
Counter.prototype.step = function () { return 1; };
const counter = new Counter();
let hook = () => {};
let steps = 1;

function sabotage() {
  const size = ++steps;
  Counter.prototype.step = () => size;
}

class Made {
  constructor() {
    Reflect.apply(hook, null, []);
    this.step = counter.step();
    return 5;
  }

  get late() {
    Reflect.apply(hook, null, []);
    return counter.step();
  }

  set late(value) {
    Reflect.apply(hook, null, []);
    this.step += value + counter.step();
    return 99;
  }
}

const made = new Made();
const users = [
  () => new Made().step + counter.step(),
  () => made.late + counter.step(),
  () => ((made.step = 0), (made.late = 10) + made.step + counter.step()),
  () => {
    try {
      return made.late;
    } catch (error) {
      return error + counter.step();
    }
  },
];
for (const [index, use] of users.entries()) {
  hook = () => {};
  let sum = 0;
  for (let n = 0; n < 20000; n++) sum += use();
  hook = () => {
    sabotage();
    if (index === 3) throw 100;
  };
  console.log(sum, use());
}
