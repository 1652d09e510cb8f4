// A loop over packed doubles checks only its last element. Each change here makes a hole before that.
const changes = {
  nothing: list => list,
  delete: list => (delete list[1], list),
  storeBeyond: list => ((list[6] = 0.5), list),
  pushAfterHoles: list => ((list.length = 6), list.push(0.5), list),
  pushFloatAfterHoles: list => ((list.length = 6), list.push(list[0] * 4), list),
  pushIntAfterHoles: list => (list.push(1), (list.length = 7), list.push(list.length), list),
  reverse: list => ((list.length = 5), list.reverse()),
  copyHolesDown: list => ((list.length = 6), list.copyWithin(1, 4, 5)),
  copyBeyond: list => ((list.length = 7), list.copyWithin(6, 0, 1)),
  fillBeyond: list => ((list.length = 7), list.fill(0.5, 5)),
  splice: list => ((list.length = 6), list.splice(6, 0, 0.5), list),
  concat: list => ((list.length = 5), list.concat([0.5])),
  concatInts: list => list.concat([1, , 2]),
  define: list => Object.defineProperty(list, 5, { value: 0.5, writable: true, enumerable: true, configurable: true }),
  literal: list => [list[0], , list[1]],
  widen: list => Object.assign([1, , 2], { 0: list[0] }),
  backwards(list) {
    const copy = new Array(4);
    copy[3] = list[3];
    return copy;
  },
};
for (const [name, change] of Object.entries(changes)) {
  // Each gets code of its own, which has seen only packed storage.
  const read = Function('list', 'copy', `// ${name}
    for (let i = 0; i < list.length; i++) copy[i] = list[i] * 2;`);
  const check = Function('list', `// ${name}
    let found = 0.5;
    for (let i = 0; i < list.length; i++) { const next = list[i]; if (next < 0) found--; found = next; }
    return found;`);
  const copy = [0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5, 0.5];
  let list;
  for (let i = 0; i < 6000; i++) {
    list = [0.5, 1.5, 2.5, 3.5];
    read(list, copy);
    check(list);
    list = change(list);
  }
  read(list, copy);
  console.log(name, copy.join(), check(list));
}
