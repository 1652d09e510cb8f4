// flags: --max-heap 8M
// A dictionary gives up the slots of deleted properties.
const keys = Array.from({ length: 10000 }, (_, i) => 'k' + i), kept = [];
for (let i = 0; i < 150; i++) {
  const dictionary = { last: i };
  for (const key of keys) dictionary[key] = i;
  for (const key of keys) delete dictionary[key];
  kept.push(dictionary);
}
if (kept.every((dictionary, i) => JSON.stringify(dictionary) === `{"last":${i}}`)) console.log('done');
