function every(callback, thisArg = undefined) {
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  %RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    if (index in object && !%Call(callback, thisArg, object[index], index, object)) return false;
  }
  return true;
}
