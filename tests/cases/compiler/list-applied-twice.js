// Each `apply` gets the same values, whatever the other's target does with its own.
function first(a, b) {
  arguments[0] = 'changed';
  this.sum = a + b;
}
function second(a, b, c) {
  this.rest = [a, b, c];
}
function Pair() {
  first.apply(this, arguments);
  second.apply(this, arguments);
}
// Here the first target is given the list itself.
function spoil() {
  this[0] = 100;
}
function Spoiled() {
  spoil.apply(arguments, arguments);
  second.apply(this, arguments);
}
let made;
for (let i = 0; i < 30000; i++) made = [new Pair(i, 1), new Spoiled(i, 2)];
console.log(JSON.stringify(made));
