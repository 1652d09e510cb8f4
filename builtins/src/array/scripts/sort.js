// A stable merge sort, from the bottom up, over runs that are sorted by insertion.
function sort(compare) {
  if (compare !== undefined) %RequireCallable(compare);
  const object = %ToObject(this);
  const length = %ToLength(object.length);
  let items = %CollectForSort(object, length);
  let count = items.length;
  while (count > 0 && items[count - 1] === undefined) count--;
  if (compare === undefined) return %StoreSorted(object, length, %SortAsStrings(items, count));

  const run = 8;
  for (let index = 1; index < count; index++) {
    const item = items[index];
    let gap = index;
    for (; (gap & (run - 1)) !== 0 && +compare(item, items[gap - 1]) < 0; gap--) items[gap] = items[gap - 1];
    items[gap] = item;
  }

  let merged = count > run ? %CopyArray(items) : items;
  for (let width = run; width < count; width *= 2) {
    for (let next = 0; next < count; ) {
      const middle = next + width < count ? next + width : count;
      const end = middle + width < count ? middle + width : count;
      let left = next;
      let right = middle;
      while (left < middle && right < end) {
        const first = items[left];
        const second = items[right];
        if (+compare(second, first) < 0) {
          merged[next++] = second;
          right++;
        } else {
          merged[next++] = first;
          left++;
        }
      }
      while (left < middle) merged[next++] = items[left++];
      while (right < end) merged[next++] = items[right++];
    }
    const spent = items;
    items = merged;
    merged = spent;
  }
  return %StoreSorted(object, length, items);
}
