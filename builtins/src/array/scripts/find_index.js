function findIndex(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    if (%Call(callback, thisArg, object[index], index, object)) return index;
  }
  return -1;
}
