// The idioms of strings.

kernels['string-build'] = () => {
  let s = '';
  for (const r of records) s += `<li id="${r.id}">${r.name}</li>`;
  return s.charCodeAt(s.length >> 1) + s.length;
};

kernels['string-scan'] = () => {
  let s = 0;
  for (let i = 0; i < text.length; i++) {
    const c = text[i];
    if (c === ' ') s++;
    else if (c >= 'a' && c <= 'f') s += 2;
  }
  return s;
};

kernels['string-slices'] = () => {
  let s = 0,
    at = 0,
    end;
  while ((end = text.indexOf(' ', at)) > 0) {
    const w = text.slice(at, end);
    if (w.startsWith('w1') || w.endsWith('fg')) s++;
    at = end + 1;
  }
  return s;
};

kernels['string-split-join'] = () =>
  text
    .split(' ')
    .map(w => w.toUpperCase().trim().padStart(12))
    .join(',').length;

{
  const kinds = [
      'Identifier',
      'Literal',
      'Call',
      'Member',
      'Binary',
      'Unary',
      'Block',
      'If',
      'Return',
      'Function',
      'Array',
      'Object',
    ],
    ns = range(500, i => ({ type: kinds[(i * 7) % 12] }));
  kernels['string-switch'] = () => {
    let s = 0;
    for (const n of ns)
      switch (n.type) {
        case 'Identifier':
          s += 1;
          break;
        case 'Literal':
          s += 2;
          break;
        case 'Call':
          s += 3;
          break;
        case 'Member':
          s += 4;
          break;
        case 'Binary':
          s += 5;
          break;
        case 'Unary':
          s += 6;
          break;
        case 'Block':
          s += 7;
          break;
        case 'If':
          s += 8;
          break;
        case 'Return':
          s += 9;
          break;
        case 'Function':
          s += 10;
          break;
        default:
          s += 11;
      }
    return s;
  };
}

kernels['number-text'] = () => {
  let s = 0;
  for (const r of records) s += Number(String(r.price)) + r.price.toFixed(2).length + parseInt(r.id.toString(16), 16);
  return s;
};

kernels['regexp-test'] = () => {
  let s = 0;
  for (const w of words) if (/^w[a-z\d]+(?:fg|g)$/.test(w)) s++;
  return s;
};

kernels['regexp-tokens'] = () => {
  const re = /\s+|([a-z]+)|(\d+)/y;
  let s = 0,
    m;
  while ((m = re.exec(text))) s += m[1] ? 1 : 2;
  return s;
};

kernels['regexp-replace'] = () =>
  text.replace(/[aeiou]/g, c => c.toUpperCase()).replace(/(\w+) (\w+)/g, '$2 $1').length;

{
  const json = JSON.stringify(records);
  kernels['json-parse'] = () => JSON.parse(json).length;
  kernels['json-stringify'] = () => JSON.stringify(records).length;
}
