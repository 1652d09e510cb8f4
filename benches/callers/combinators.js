// Parser combinators: a few closures that every rule shares. A parser gives the position after its match, or -1.
const satisfy = test => (text, at) => (at < text.length && test(text.charCodeAt(at)) ? at + 1 : -1);

const some = parser => (text, at) => {
  let end = -1;
  for (let next = parser(text, at); next >= 0; next = parser(text, next)) end = next;
  return end;
};

const then = (first, second) => (text, at) => {
  const middle = first(text, at);
  return middle < 0 ? -1 : second(text, middle);
};

const optional = parser => (text, at) => {
  const end = parser(text, at);
  return end < 0 ? at : end;
};

const isDigit = c => c >= 48 && c <= 57;
const isLetter = c => c >= 97 && c <= 122;
const grammar = {
  number: then(optional(satisfy(c => c === 45)), some(satisfy(isDigit))),
  name: then(satisfy(isLetter), optional(some(satisfy(c => isLetter(c) || isDigit(c))))),
  space: some(satisfy(c => c === 32 || c === 10)),
  operator: some(satisfy(c => c === 43 || c === 42 || c === 61)),
  colour: then(satisfy(c => c === 35), some(satisfy(c => isDigit(c) || (c >= 97 && c <= 102)))),
  comment: then(satisfy(c => c === 59), some(satisfy(c => c !== 10))),
};

function tokenize(rules, text) {
  let checksum = 0;
  for (let at = 0; at < text.length; ) {
    let kind = 0;
    let end = rules.space(text, at);
    if (end < 0) (kind = 1), (end = rules.name(text, at));
    if (end < 0) (kind = 2), (end = rules.number(text, at));
    if (end < 0) (kind = 3), (end = rules.operator(text, at));
    if (end < 0) (kind = 4), (end = rules.colour(text, at));
    if (end < 0) (kind = 5), (end = rules.comment(text, at));
    checksum = (checksum * 31 + kind * (end - at)) | 0;
    at = end;
  }
  return checksum;
}

function run(rounds) {
  const line = 'width2 += -1024 * scale ; grows with the window\n  border = #00ff7f\n';
  let checksum = 0;
  for (let round = 0; round < rounds; round++) checksum = (checksum + tokenize(grammar, line)) | 0;
  return checksum;
}

console.log(run(1500000));
