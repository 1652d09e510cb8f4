function find(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const element = object[index];
    if (%Call(callback, thisArg, element, index, object)) return element;
  }
}
