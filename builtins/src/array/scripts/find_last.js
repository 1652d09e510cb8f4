function findLast(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  for (let index = length - 1; index >= 0; index--) {
    const element = object[index];
    if (%Call(callback, thisArg, element, index, object)) return element;
  }
}
