// The `return` method sees the iterator where the loop left it, although the loop had walked the array without one.
for (const value of [1, 2]) {
  Object.getPrototypeOf([].values()).return = function () { console.log(this.next().value); return {}; };
  break;
}
