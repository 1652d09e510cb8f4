function findLastIndex(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    if (%Call(callback, thisArg, object[index], index, object)) return index;
  }
  return -1;
}
