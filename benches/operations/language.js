// Operations for `benches/scaling`. Each should take a time in proportion to n, or to n log n.

const repeat = (n, line) => Array.from({ length: n }, (_, i) => line(i)).join('');
const operations = {
  manyFunctions(n) {
    Function(repeat(n, i => `(function f${i}() { return ${i}; })();\n`))();
  },
  manyGlobals(n) {
    (0, eval)(repeat(n, i => `var v${i} = ${i};\n`));
  },
  largeLiteral(n) {
    Function(`return {${repeat(n, i => `k${i}: ${i},`)}};`)();
  },
  largeClass(n) {
    Function(`new class {${repeat(n, i => `m${i}() {} f${i} = 1;`)}};`)();
  },
  evalInLargeScope(n) {
    Function(repeat(n, i => `let v${i} = ${i};\n`) + `for (let i = 0; i < ${n}; i++) eval('v0 + ' + i);`)();
  },
  stackOnLongLine(n) {
    const fail = Function(`/*${' '.repeat(100 * n)}*/ return new Error().stack;`);
    for (let i = 0; i < n; i++) fail();
  },
  spreadArguments(n) {
    const a = [];
    for (let i = 0; i < n; i += 100) a.push(...Array(100).keys());
  },
  promiseChain(n) {
    let promise = Promise.resolve(0);
    for (let i = 0; i < n; i++) promise = promise.then(x => x + 1);
  },
  promiseAll(n) {
    Promise.all(Array.from({ length: n }, async (_, i) => await i));
  },
  queuedAsyncGenerator(n) {
    const source = (async function* () {
      for (;;) yield 1;
    })();
    for (let i = 0; i < n; i++) source.next();
  },
};
