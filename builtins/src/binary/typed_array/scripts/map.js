function map(callback, thisArg = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  const result = %TypedArraySpeciesCreate(this, length);
  for (let index = 0; index < length; index++) result[index] = %Call(callback, thisArg, this[index], index, this);
  return result;
}
