function map(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  const result = %ArraySpeciesCreate(object, length);
  for (let index = 0; index < length; index++) {
    if (index in object) %DefineElement(result, index, %Call(callback, thisArg, object[index], index, object));
  }
  return result;
}
