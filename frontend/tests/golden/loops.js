function sum(n) { let total = 0; for (let i = 0; i < n && total !== 9; i++) total += i; return total; }
function each(list, f) { for (const item of list) if (f(item)) break; }
function pick(x) { switch (x) { case 0: return "zero"; case 1: case 2: return "few"; default: return "many"; } }
