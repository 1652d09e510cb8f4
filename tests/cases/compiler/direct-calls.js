// Compiled code calls these built-ins directly while they are given primitives. An object may run
// JavaScript, which must see and may change what the caller has stored.
const state = { count: 0 };
const meddler = (value) => ({ [Symbol.toPrimitive]: () => (state.count += 10, value) });
const text = "  The quick brown fox jumps over the lazy dog ";
const calls = {
  "s.indexOf(a, b)": ["z", 3], "s.lastIndexOf(a, b)": ["o", 30], "s.includes(a, b)": ["fox", 0],
  "s.startsWith(a, b)": ["The", 2], "s.endsWith(a, b)": ["The", 5], "s.at(a)": [-2],
  "s.slice(a, b)": [-9, -5], "s.substring(a, b)": [11, 6], "s.substr(a, b)": [6, 5],
  "s.padStart(a, b)": [51, "ab"], "s.padEnd(a, b)": [49, "\u20ac"], "s.trim().repeat(a).length": [2],
  "s.toUpperCase()": [], "s.toLowerCase()": [], "Number(a)": ["12.5"], "String(a)": [12.5],
  "parseInt(a, b)": ["ff", 16], "parseFloat(a)": ["1.5px"], "(255).toString(a)": [16], "(1.25).toFixed(a)": [1],
};
for (const [call, [a, b]] of Object.entries(calls)) {
  const run = Function("state", "s", "a", "b", `
    state.count = 1;
    try { return [${call}, state.count]; } catch (error) { return [error.name]; }`);
  for (let i = 0; i < 3000; i++) run(state, text, a, b);
  const cases = [
    [text, a, b], [(text + "\u20ac").slice(0, -1), a, b], ["\u00c9\u00df" + text + text, a], [text], [text, -1, 2.5],
    [text, Symbol(), 1n], [text, meddler(a), meddler(b)], [new String(text), a, b],
  ];
  console.log(call, cases.map((values) => run(state, ...values).join(":")).join("|"));
}

// One code unit at each place around the first sixteen, among those that differ from it in one bit.
const places = [];
for (let place = 0; place < 20; place++) places.push(("`\xe1".repeat(10).slice(0, place) + "a`a").padEnd(place * 2, "`").indexOf("a"));
console.log(places.join(), "ab".repeat(9).indexOf("c"), "a".indexOf("a", 1), String(), Number());
