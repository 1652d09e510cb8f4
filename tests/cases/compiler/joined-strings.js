// Compiled code makes a rope itself, and writes the digits of a short key straight into its string.
const join = (left, right) => left + right;
const label = (prefix, number) => `${prefix}` + number;
for (let i = 0; i < 30000; i++) {
  join('a long enough left half', i & 1 ? 'right' : '');
  label('key', i);
}
const halves = ['', 'a', 'eight ch', 'nine char', 'wide €', 'a text of more than sixteen units'];
for (const left of halves) {
  console.log(halves.map(right => join(left, right)).map(whole => whole + whole.length).join('|'));
}
for (const prefix of ['', 'k', 'fifteen units..', '€', join(halves[5], '!')]) {
  console.log([0, 9, 10, 2147483647, -1, 0.5, -0, 2 ** 31].map(number => label(prefix, number)).join());
}

let long = 'x'.repeat(1024);
try {
  for (;;) long = join(long, long);
} catch (error) {
  console.log(error.name, long.length);
}
