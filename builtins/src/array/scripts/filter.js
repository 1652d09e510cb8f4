function filter(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  const result = %ArraySpeciesCreate(object, 0);
  for (let index = 0, next = 0; index < length; index++) {
    if (!(index in object)) continue;
    const element = object[index];
    if (%Call(callback, thisArg, element, index, object)) %DefineElement(result, next++, element);
  }
  return result;
}
