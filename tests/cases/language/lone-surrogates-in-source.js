// Lone surrogates and U+FFFD keep their values in literals, whether they are escaped or stand in the source themselves.
const units = text => Array.from({ length: text.length }, (_, i) => text.charCodeAt(i).toString(16)).join(' ');
const pieces = ['\\ud800', '\ud800', '\\\udc00', '\ufffd', '\\\ufffd', '\\ufffd', '0041', '\\u{dc00}', '\\\r\n', '\\\u2028\\x41\\n\\0 \\\\', '\u{1f600}'];
for (const first of pieces) {
  const sources = pieces.map(second => first + second + 'fffd');
  const values = sources.map(source => eval(`"${source}"`));
  console.log(values.map(units).join(', '));
  sources.forEach((source, i) => {
    const others = [`\`${source}\``, `(s => s[1])\`\${0}${source}\``, `Object.keys({ '${source}': 0 })[0]`];
    if (others.some(other => eval(other) !== values[i])) console.log('differs:', units(source));
    if (eval(`String.raw\`${source}\``) !== source.replaceAll('\r\n', '\n')) console.log('raw differs:', units(source));
  });
}
console.log(units(eval('"\ud800\\101\\400\\8"')), '|', units(eval('/\ud800\ufffd/.source')), '|', eval('/\ud800/.test("\\ud800")'));
console.log(units(eval('String.raw`\\u\r\n\r`')), '|', units(Function('/*\udc00*/').toString().slice(23, 28)));
for (const source of ['var a\ud800', 'var \ud835\udc00', '// \ud800']) {
  try { eval(source); console.log('accepted'); } catch (error) { console.log(error.name); }
}

// A direct `eval` in strict code, with the surrogate in a comment, in a string and as an escape.
(function () {
  'use strict';
  console.log(eval('// \ud800\n1'), eval('"\ud800"').length, eval('"\\udc00"').charCodeAt(0));
})();
