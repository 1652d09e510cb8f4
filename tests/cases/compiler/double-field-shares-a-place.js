// Which key an object's first place holds depends on the path, and only one of the keys is a double
// field. The other must not get a raw double.
const seed = { raw: 0.5 };
for (let i = 0; i < 20; i++) Object.assign(seed, { raw: i + 0.5 });

function rawFirst(isRaw, half) {
  const made = {}, whole = half * 2;
  if (isRaw) made.raw = whole; else made.plain = whole;
  return made;
}
function plainFirst(isRaw, half) {
  const made = {}, whole = half * 2;
  if (!isRaw) made.plain = whole; else made.raw = whole;
  return made;
}
function copied(isRaw, half) {
  seed.raw = half * 2;
  const made = {};
  if (isRaw) made.raw = seed.raw; else made.plain = seed.raw;
  return made;
}
function isZero(made) {
  return !made.plain && made.plain === 0;
}

for (const make of [rawFirst, plainFirst, copied]) {
  let zeros = 0;
  for (let i = 0; i < 30000; i++) {
    make(true, i + 0.25);
    if (isZero(make(false, i % 3 ? 0.5 : 0))) zeros++;
  }
  console.log(make.name, zeros);
}
