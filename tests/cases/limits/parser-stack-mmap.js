// flags: --max-heap 128M
// ulimit: -v 1000000
// A flat source needs little stack, whatever its length.
console.log(eval('var a = 1;\n'.repeat(50000) + 'a'));
