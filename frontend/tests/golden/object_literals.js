function empty() { return {}; }
function plain(a) { return { a, name: "string", nested: { pi: 3.14 }, method() {} }; }
function mixed(key, rest) { return { first: 1, 2: 2, [key]: 3, get x() {}, __proto__: null, ...rest }; }
function duplicate() { return { a: 1, a: 2 }; }
