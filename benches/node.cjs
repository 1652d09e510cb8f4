// Makes node run files as the other engines do: as scripts, in one global scope, with `print` and without `require`.
const { readFileSync } = require('node:fs');
const { runInThisContext } = require('node:vm');

globalThis.print = console.log;
for (const filename of process.argv.slice(2)) runInThisContext(readFileSync(filename, 'utf8'), { filename });
