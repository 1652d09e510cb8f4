function findLast(callback, thisArg = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    const element = this[index];
    if (%Call(callback, thisArg, element, index, this)) return element;
  }
}
