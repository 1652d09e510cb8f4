function reduceRight(callback, accumulator = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  let index = length - 1;
  if (arguments.length < 2) {
    while (index >= 0 && !(index in object)) index--;
    if (index < 0) throw %NewTypeError("Reduce of empty array with no initial value");
    accumulator = object[index--];
  }
  for (; index >= 0; index--) {
    if (index in object) accumulator = callback(accumulator, object[index], index, object);
  }
  return accumulator;
}
