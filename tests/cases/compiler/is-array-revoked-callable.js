// `Array.isArray` throws for a revoked proxy, even one of a function.
const { proxy, revoke } = Proxy.revocable(function () {}, {});
revoke();
let last;
try { for (const value of [...Array(50000).fill([]), proxy]) last = Array.isArray(value); } catch (error) { last = error.name; }
console.log(last);
