// What TypeScript and proposals add is an early error, and the same words are ordinary names.
const accepts = source => { try { Function(source); return true; } catch (error) { if (error instanceof SyntaxError) return false; throw error; } };
const inClass = member => `class A { ${member} }`;
const wrong = [
  ...['protected x', 'abstract x', 'abstract m() {}', 'static readonly x', 'public static x', 'default x', 'default m() {}',
    'readonly get x() {}', 'declare get x() {}', 'public constructor() {}', 'in constructor() {}', 'accessor m() {}',
    'static async x', 'async #x', 'async [x]', 'public [x]', 'public *g() {}', 'private "x"() {}', 'const x', 'out x', 'export x',
    'x!', 'x? = 1', '[x]?', '#x?', '*g?() {}', 'x: T', 'm(): T {}', 'm<T>() {}', 'm();', '[x: T]', '[x]: T', '[]', '[...x]', '[a, b]',
    'constructor(public x) {}', 'm(@d x) {}', 'get x(...a) {}', 'static get #x(...a) {}'].map(inClass),
  'class A extends B<T> {}', 'class A implements I {}', 'class A extends B, C {}', 'abstract class A {}', 'a as T', 'a satisfies T',
  'a!', '<T>a', '<a/>', 'let a: T', 'function f(a?) {}', 'function f(this) {}', 'function f<T>() {}', '(a: T) => a', '(a?) => a',
  'try {} catch (e: T) {}', 'enum E {}', 'type T = U', 'interface I {}', 'declare var a', 'namespace N {}', 'import a = b',
  '({ public m() {} })', '({ get x(...a) {} })', '(a) || b ?? c', '(a) && b ?? c', 'a ?? (b) || c', 'a ?? (b) && c',
  'a\u0085', '\u200ba', '`${a\u200b}`', '"\u200b"\u200b', '/* \u0085 */\u0085',
  '@d class A {}', '(@d class {})', 'if (0) import.source("a")', 'if (0) import.defer("a")',
  ...['@d m() {}', '@d x', 'accessor x', 'static accessor #x = 1'].map(inClass),
];
const right = [
  ...['public', 'public() {}', 'readonly = 1', 'static declare', 'public\nx', 'accessor\nx', 'async\nx', 'static static', 'static\nx',
    'static /* a */ async /* b */ * /* c */ [ /* d */ (x)]() {}', 'get\n*g() {}', 'get get() {}', 'static set #x(a) {}',
    'async async() {}', '"constructor"() {}', 'static async*#g() {}', '1n() {}', 'static <!-- a\nx', '[a ? b : c]'].map(inClass),
  'var as, satisfies, type, declare, abstract; as\nas', '(a || b) ?? (c && d) ?? e', 'f<a>(b)',
  '"\u0085\u200b"; `\u0085${a}\u200b`; (/\u200b/); // \u0085\n /* \u200b */', '\ufeff\u00a0\u1680\u2000\u200a\u202f\u205f\u3000\v\f1',
];
console.log('accepted:', JSON.stringify(wrong.filter(accepts)));
console.log('refused:', JSON.stringify(right.filter(source => !accepts(source))));
