// Keywords nest as brackets do. So many of them are refused before they can overflow the stack.
try { eval('new '.repeat(3e6) + 'Object'); } catch {}
console.log("survived");
