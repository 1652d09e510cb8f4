// flags: --max-heap 128M
// Showing an array lists only the elements that are shown.
const list = [];
list.length = 1e9;
list[0] = Array(1.4e7).fill(1);
console.log('%s', list);
