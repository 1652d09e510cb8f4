function* count(n) { while (n) n = yield n; }
async function twice(p) { return (await p) * 2; }
