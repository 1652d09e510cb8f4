function find(callback, thisArg = undefined) {
  const length = %TypedArrayLength(this);
  %RequireCallable(callback);
  for (let index = 0; index < length; index++) {
    const element = this[index];
    if (%Call(callback, thisArg, element, index, this)) return element;
  }
}
