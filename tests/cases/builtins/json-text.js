// JSON is written through a small buffer, and scanned by words. Strings of many lengths put each
// kind of character on both sides of those boundaries.
let hash = 0;
for (const special of ['"', '\\', '\n', '\x01', '\x7f', 'é', '€', '\ud800', '😀']) {
  const strings = [];
  for (const length of [0, 1, 2, 3, 4, 6, 7, 8, 15, 16, 254, 255, 256, 1021, 1022, 1023]) {
    strings.push('a'.repeat(length) + special, special + 'b'.repeat(length));
  }
  const value = { strings, keys: Object.fromEntries(strings.map(string => [string, 1])) };
  const text = JSON.stringify(value, null, special);
  for (let i = 0; i < text.length; i += 7) hash = (hash * 31 + text.charCodeAt(i)) | 0;
  const back = JSON.parse(JSON.stringify(value));
  console.log(text.length, String(back.strings) === String(strings), Object.keys(back.keys).length);
}
console.log(hash);

const numbers = ['0.1', '-0.0', '0.3', '1.10', '123456789012.34', '9007199254740993', '0.0000000000001', '2.5e1', '4.35'];
console.log(numbers.map(text => Object.is(JSON.parse(text), Number(text))).join());
console.log(JSON.parse('[{"ab":1,"ac":2},{"ab":1,"ab":2},{"axb":1,"ayb":2,"":3,"1":4,"\\u0061":5,"__proto__":6}]'));
for (const text of ['"a', '"a\n"', '{a:1}', '1.', '-', '01', '{"a"', '"\\x"']) {
  try { JSON.parse(text); } catch (error) { console.log(error.name); }
}

const changing = { a: { toJSON() { delete changing.b; changing.d = 1; return 1; } }, b: 2, c: 3 };
console.log(JSON.stringify(changing), JSON.stringify({ a: undefined, b() {}, c: Symbol() }, null, 1));
console.log(JSON.stringify([[], {}, [undefined], , Object(1.5), Object('s'), Object(true), -0, NaN], null, 1));
console.log(JSON.stringify([{ a: 1 }, [2]]));
Object.prototype.toJSON = function () { return Array.isArray(this) ? this : 'replaced'; };
console.log(JSON.stringify([{ a: 1 }, [2]]));
