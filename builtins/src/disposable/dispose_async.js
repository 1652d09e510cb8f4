// DisposeResources for an AsyncDisposableStack. `take` empties the stack into an array of methods, each followed by
// its receiver. `suppress` makes a SuppressedError.
async function disposeAsync(take, suppress) {
  const resources = %Call(take, this);
  let hasFailed = false;
  let failure;
  let needsAwait = false;
  let hasAwaited = false;
  for (let index = resources.length - 2; index >= 0; index -= 2) {
    if (resources[index] === undefined) {
      needsAwait = true;
      continue;
    }
    try {
      const result = %Call(resources[index], resources[index + 1]);
      hasAwaited = true;
      await result;
    } catch (error) {
      failure = hasFailed ? suppress(error, failure) : error;
      hasFailed = true;
    }
  }
  if (needsAwait && !hasAwaited) await undefined;
  if (hasFailed) throw failure;
}
