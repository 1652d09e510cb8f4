// flags: --max-heap 128M
// A message holds only an excerpt of a key, a description or an option.
const long = '€'.repeat(2e7);
const faults = [() => null[long], () => null[Symbol(long)], () => ''.normalize(long), () => Symbol(long) in 1];
for (const fault of faults) {
  try { fault(); } catch (error) { console.log(error.name, error.message.length < 2e4); }
}
