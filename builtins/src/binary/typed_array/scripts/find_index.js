function findIndex(callback, thisArg = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    if (%Call(callback, thisArg, this[index], index, this)) return index;
  }
  return -1;
}
