// The steps of Array.fromAsync. `create` makes the result, given its length if that is known.
async function fromAsync(items, mapper, thisArg, asyncIteratorKey, iteratorKey, create) {
  if (mapper !== undefined) %RequireCallable(mapper);
  let key = asyncIteratorKey;
  let method = items[key];
  if (method === undefined || method === null) method = items[(key = iteratorKey)];

  let result;
  let index = 0;
  if (method === undefined || method === null) {
    const object = %ToObject(items);
    const length = %ToLength(object.length);
    for (result = %Call(create, this, length); index < length; index++) {
      const value = await object[index];
      %DefineElement(result, index, mapper === undefined ? value : await %Call(mapper, thisArg, value, index));
    }
  } else {
    %RequireCallable(method);
    result = %Call(create, this);
    // The method has been looked up, and must not be looked up again.
    for await (const value of { __proto__: null, [key]: () => %Call(method, items) }) {
      %DefineElement(result, index, mapper === undefined ? value : await %Call(mapper, thisArg, value, index));
      index++;
    }
  }
  result.length = index;
  return result;
}
