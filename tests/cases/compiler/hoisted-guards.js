// Checks and loads that leave a loop must not run for a loop that does not, nor outlive a change inside it.
function sumOf(box, count) {
  let sum = 0;
  for (let i = 0; i < count; i++) sum += box.values[box.at] + box.scale * i;
  return sum;
}

function untilMissing(box, count) {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    if (box === null) break;
    sum += box.scale;
  }
  return sum;
}

function throughAlias(reader, writer, count) {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    sum += reader.scale + reader.values[0];
    writer.scale = i;
    writer.values[0] = i & 3;
  }
  return sum;
}

function whileGrowing(list, alias, count) {
  let sum = 0;
  for (let i = 0; i < count; i++) {
    sum += list.length + list[list.length - 1];
    alias.push(i);
  }
  return sum;
}

const box = () => ({ values: [1, 2, 3], at: 1, scale: 2 });
let sum = 0;
for (let n = 0; n < 3000; n++) {
  sum += sumOf(box(), 10) + untilMissing(n % 7 ? box() : null, 10);
  sum += throughAlias(box(), box(), 10) + whileGrowing([1], [2], 10);
}
const [same, list] = [box(), [5]];
console.log(sum, sumOf(undefined, 0), sumOf({ values: [], at: 9 }, 0), sumOf({ at: 0, values: ['a'], scale: 1 }, 2));
console.log(untilMissing(null, 5), untilMissing(7, 1), throughAlias(same, same, 10), whileGrowing(list, list, 40));
