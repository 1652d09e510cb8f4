// Brackets in RegExp literals are not nesting, however long the source is.
console.log(eval('var n = 0, rules = [];\n' + 'rules.push(/^([^[({]+)/);\n'.repeat(40) + 'n = n + 1;\n'.repeat(30000) + 'rules.length'));
