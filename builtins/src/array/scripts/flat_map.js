function flatMap(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  const result = %ArraySpeciesCreate(object, 0);
  for (let index = 0, next = 0; index < length; index++) {
    if (!(index in object)) continue;
    next = %FlattenElement(result, next, %Call(callback, thisArg, object[index], index, object));
  }
  return result;
}
