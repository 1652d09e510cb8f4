function reduceRight(callback, accumulator = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  let index = length - 1;
  if (arguments.length < 2) {
    if (length === 0) throw %NewTypeError("Reduce of empty array with no initial value");
    accumulator = this[index--];
  }
  for (; index >= 0; index--) accumulator = callback(accumulator, this[index], index, this);
  return accumulator;
}
