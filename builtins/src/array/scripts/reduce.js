function reduce(callback, accumulator = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  let index = 0;
  if (arguments.length < 2) {
    while (index < length && !(index in object)) index++;
    if (index === length) throw %NewTypeError("Reduce of empty array with no initial value");
    accumulator = object[index++];
  }
  for (; index < length; index++) {
    if (index in object) accumulator = callback(accumulator, object[index], index, object);
  }
  return accumulator;
}
