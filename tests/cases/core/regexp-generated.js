// Seeded patterns, under every flag, on Latin-1 and two-byte text. With eager thresholds they run as
// machine code, and otherwise mostly in the matcher. `end_to_end/regexp.rs` runs more seeds.
let state = 1;
const below = n => (state = state * 48271 % 2147483647) % n;
const pick = list => list[below(list.length)];
const several = (min, max, make) => Array.from({ length: min + below(max - min + 1) }, make);

const ATOMS = String.raw`a a a b b c d e f ab abc abcab A k é Ω 😀 1 - . . [ab] [^a] [a-cω] [^] [] [😀b] [^😀]
  \d \w \w \W \s \S \n \ud83d \ude00 [\u0100-\u0200ω\u2028]`.split(/\s+/);
const UNICODE_ATOMS = String.raw`\p{L} \P{L} \p{So}`.split(' ');
const ASSERTIONS = ['^', '$', '\\b', '\\B'];
const GROUPS = ['(', '(', '(', '(?:', '(?:'];
const LOOKS = ['(?=', '(?!', '(?<=', '(?<!'];
const QUANTIFIERS = '* * + + ? ? *? +? ?? {2} {0} {0,2} {2,} {1,3}? {2,4} {0,2}?'.split(' ');
const NARROW = ['a', 'a', 'a', 'b', 'b', 'ab', 'abc', 'c', 'd', 'e', 'f', 'A', 'B', 'k', '1', '-', ' ', '\n', 'é', 'É'];
const WIDE = [...NARROW, 'ω', 'Ω', '😀', '😀', '😁', '\ud83d', '\ude00', '\u212a', '\u017f', '\u2028'];

function makePattern(unicode) {
  let groups = 0;
  const quantifier = () => below(3) ? '' : pick(QUANTIFIERS);
  function term(depth) {
    const kind = below(20);
    if (kind < 2) return pick(ASSERTIONS);
    if (kind < 3 && groups) return `(?:\\${1 + below(groups)})` + quantifier();
    if (kind < 5 && depth) return pick(LOOKS) + alternatives(depth - 1) + ')';
    if (kind < 10 && depth) {
      const open = pick(GROUPS);
      if (open === '(') groups++;
      return open + alternatives(depth - 1) + ')' + quantifier();
    }
    return pick(unicode && !below(10) ? UNICODE_ATOMS : ATOMS) + quantifier();
  }
  function alternatives(depth) {
    if (!below(8)) return several(4, 9, () => several(0, 3, () => term(0)).join('')).join('|');
    return several(1, below(2) + 1, () => several(1, 3, () => term(depth)).join('')).join('|');
  }
  return alternatives(2);
}

function makeText() {
  const pieces = below(2) ? NARROW : WIDE;
  const part = () => several(0, 7, () => pick(pieces)).join('');
  // A long text makes the search skip.
  return below(6) ? part() : part() + '~\n'.repeat(20) + part();
}

// One line for each search.
function describeMatches(seed) {
  state = seed * 7919 + 1;
  below(1);
  const unicode = !below(3);
  const flags = pick(['', '', 'i']) + pick(['', '', 'm', 's']) + (unicode ? 'u' : '') + pick(['', 'g', 'g', 'y']);
  const regexp = new RegExp(makePattern(unicode), 'd' + flags);
  return several(10, 10, () => {
    const text = makeText();
    let start = below(2) ? 0 : below(text.length + 2);
    if (unicode && text.codePointAt(start - 1) > 0xffff) start++;
    regexp.lastIndex = start;
    const match = regexp.exec(text);
    return `${regexp} ${JSON.stringify([text, start, match?.indices, regexp.lastIndex])}`;
  }).join('\n');
}

for (let batch = 0; batch < 6; batch++) {
  let hash = 0;
  for (let seed = batch * 50; seed < batch * 50 + 50; seed++) {
    const lines = describeMatches(seed);
    for (let i = 0; i < lines.length; i++) hash = Math.imul(hash, 31) + lines.charCodeAt(i) | 0;
  }
  console.log(batch, hash);
}
