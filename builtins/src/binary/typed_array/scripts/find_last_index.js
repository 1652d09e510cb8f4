function findLastIndex(callback, thisArg = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    if (%Call(callback, thisArg, this[index], index, this)) return index;
  }
  return -1;
}
