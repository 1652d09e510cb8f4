function forEach(callback, thisArg = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  for (let index = 0; index < length; index++) %Call(callback, thisArg, this[index], index, this);
}
