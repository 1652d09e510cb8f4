function leaf(x) { return (x * 3 + 1) | 0; }
function reassigned(a) { return a + (a = 1); }
function tests(x) { return x == null || typeof x === "string" ? -1 : !x; }
