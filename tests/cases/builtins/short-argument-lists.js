// `apply` and a spread copy a few plain elements at once. Anything else is read as specified.
const show = (...values) => values.map(String).join();
const sloppy = function () { return arguments; };
const strict = function () { 'use strict'; return arguments; };
const edits = [
  list => {},
  list => { list.length = 1; },
  list => { list.length = 5; },
  list => { list.length = '2'; },
  list => { if (!Array.isArray(list)) list.length = -1; },
  list => { delete list[1]; },
  list => { list[list.length++] = 0.5; },
  list => { Object.defineProperty(list, 0, { get() { list[2] = 'late'; return 'got'; } }); },
];
Object.prototype[1] = 'inherited';
for (const make of [Array.of.bind(Array), sloppy, strict]) {
  for (const edit of edits) {
    const lists = [make(1, 2, 3), make(1, 2, 3, 4, 5, 6), make(1.5, 2, 3)];
    lists.forEach(edit);
    console.log(lists.map(list => show.apply(null, list) + ' ' + show(...list)).join(' | '));
  }
}
