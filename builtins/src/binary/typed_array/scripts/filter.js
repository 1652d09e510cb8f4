function filter(callback, thisArg = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  const kept = [];
  for (let index = 0; index < length; index++) {
    const element = this[index];
    if (%Call(callback, thisArg, element, index, this)) %DefineElement(kept, kept.length, element);
  }
  const result = %TypedArraySpeciesCreate(this, kept.length);
  for (let index = 0; index < kept.length; index++) result[index] = kept[index];
  return result;
}
