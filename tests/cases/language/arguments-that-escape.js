// A write through an `arguments` that has got out shows in every later read of a parameter.
let kept;
const write = (list) => { list[0] = 'written'; };
const keep = (list) => { kept = list; };
const functions = {
  readBefore(a) { const seen = a; write(arguments); return `${seen} ${arguments[0]}`; },
  readAfter(a) { write(arguments); return a; },
  sameStatement(a) { return [write(arguments), a][1]; },
  rightToLeft(a) { var [seen = a] = [write(arguments)]; return seen; },
  nextTurn(a) { let seen; for (let i = 0; i < 2; i++) { seen = a; write(arguments); } return seen; },
  loopHead(a) { let seen, i = 0; while ((seen = a, i++ < 1)) write(arguments); return seen; },
  inClosure(a) { const read = () => a; write(arguments); return read(); },
  fromArrow(a) { hoisted(); const seen = a; function hoisted() {} (() => write(arguments))(); return `${seen} ${a}`; },
  caseAfterDefault(a) { let seen; switch (1) { default: seen = a; break; case write(arguments): } return seen; },
  inFinally(a) { try { write(arguments); } finally { return a; } },
  parameterWritten(a) { keep(arguments); a = 'assigned'; return kept[0]; },
};
for (const [name, f] of Object.entries(functions)) console.log(name, f('passed'));
