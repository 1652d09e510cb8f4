// Each conversion rounds once, to nearest, with every dropped bit counted.
const big = 2n ** 128n + 2n ** 75n + 2n;
console.log(Number(big), Number('0x' + big.toString(16)), parseInt(big.toString(16), 16));
console.log(0x200000000000010001 === Number(0x200000000000010001n), (2 ** -25).toExponential());

// A tie, and one bit more or less at every distance below it, in each notation.
const readers = {
  bigint: n => Number(n),
  negative: n => -Number(-n),
  text: n => [Number(`0x${n.toString(16)}`), Number(`0o${n.toString(8)}`), Number(`0b${n.toString(2)}`), Number(`${n}`)],
  parseInt: n => [2, 4, 8, 10, 16, 32].map(radix => parseInt(n.toString(radix), radix)),
  literal: n => eval(`[0x${n.toString(16)}, 0o${n.toString(8)}, 0${n.toString(8)}, 0b${n.toString(2)}, ${n}]`),
  separators: n => eval(`[0X0_${n.toString(16)}, 0O0_${n.toString(8)}, -(-0B0_${n.toString(2)}), ${n}.0_0]`),
  key: n => Number(Object.keys(eval(`({ 0x${n.toString(16)}: 0 })`))[0]),
  method: n => Number(eval(`(class { static 0o${n.toString(8)}() {} })[${n}].name`)),
};
for (const [name, read] of Object.entries(readers)) {
  let wrong = 0;
  for (const shift of [2, 11, 12, 75, 76, 140, 970]) {
    const even = 2n ** BigInt(53 + shift);
    const half = 2n ** BigInt(shift);
    const below = 2 ** (53 + shift);
    const above = below + 2 ** (shift + 1);
    const cases = [[even + half, below], [even + 3n * half, below + 2 ** (shift + 2)]];
    for (let bit = 0; bit < shift; bit += 1 + (shift >> 3)) {
      cases.push([even + half + 2n ** BigInt(bit), above], [even + 3n * half - 2n ** BigInt(bit), above]);
    }
    for (const [integer, nearest] of cases) wrong += [read(integer)].flat().filter(it => it !== nearest).length;
  }
  console.log(name, wrong);
}

const overflow = 2n ** 1024n - 2n ** 970n;
console.log(Number(overflow - 1n), Number(overflow), parseInt((overflow - 1n).toString(32), 32), Number(-(overflow ** 9n)));
console.log(big > Number(big), big < Number(big), big == Number(big), overflow < Infinity, 2n ** 53n + 1n > 2 ** 53);

// An exponent of any size is read in full.
const zeros = "0".repeat(700000);
for (const text of [`15${zeros}e-700001`, `-0.${zeros}15E+700001`, `1${zeros}e-${"9".repeat(400)}`, `0.${zeros}e9`]) {
  console.log(Number(text), parseFloat(text), JSON.parse(text), eval(text));
}

// Of two shortest spellings that are equally near, the even one is taken.
console.log([2 ** -25, 2 ** 49 + 0.25, 2 ** 49 + 0.75, 0, 100, 0.00012, 1e21, 5e-324].map(it => it.toExponential()).join());
