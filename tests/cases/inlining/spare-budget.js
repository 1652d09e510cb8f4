// Accessors have no count, so one that is not small waits for what the counted calls leave.
//@ flags: --no-auto-optimize --small-inline-size 0
class Cell {
  get value() {
    return this.stored + 1;
  }

  set value(x) {
    this.stored = x - 1;
  }
}

function outer(cell, x) {
  cell.value = x; //~ inlined value frequency=unknown reason=spare-budget
  return cell.value; //~ inlined value frequency=unknown reason=spare-budget
}

const cell = new Cell();
for (let n = 0; n < 20; n++) outer(cell, n);
%OptimizeFunctionOnNextCall(outer);
outer(cell, 1);
