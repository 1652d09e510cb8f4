// A RegExp literal is refused just when the constructor refuses its pattern: early, and with the same message.
const verdict = make => { try { make(); return 'ok'; } catch (error) { return `${error.name}: ${error.message}`; } };
const patterns = ['(', 'a**', '[b-a]', '\\1', '\\8', '(?<a>.)(?<a>.)', '(?<a>.)|(?<a>.)', '(?<a>.)(?<\\u0061>.)', '(?<\\u{61}>.)\\k<a>',
  '\\k<a>', '[\\c1-\\x20]', '[\\c-a]', '\\c', '[\\400-\\x21]', 'a{1,9007199254740992}', 'a{2,1}', '\\p{WSpace}', '\\p{Nothing}',
  '\\p{RGI_Emoji}', '[^\\p{RGI_Emoji}]', '\\\ud800', '[\ud800-\udbff]', '[\udbff-\ud800]', '(?<\ud800>.)', '(?i:a)', '(?ii:a)',
  '('.repeat(2001) + ')'.repeat(2001), '('.repeat(100000), '()'.repeat(32768)];
let accepted = 0;
for (const pattern of patterns) {
  for (const flags of ['', 'u', 'v', 'i']) {
    const early = verdict(() => Function(`return; /${pattern}/${flags}`));
    const constructed = verdict(() => new RegExp(pattern, flags));
    if (early !== constructed) console.log(pattern.slice(0, 30), flags, early, constructed);
    if (early === 'ok') accepted++;
  }
}
console.log(accepted > 30, accepted < 60);
const huge = '9'.repeat(30);
console.log(/^a{2,9007199254740992}$/.test('aaa'), /a{9007199254740992}/u.test('aaa'), /^\p{WSpace}[\P{WSpace}]$/v.test(' a'));
console.log(RegExp(`^a{1,${huge}$`).test(`a{1,${huge}`), verdict(() => RegExp(`a{1${huge},${huge}}`)).startsWith('SyntaxError'));
