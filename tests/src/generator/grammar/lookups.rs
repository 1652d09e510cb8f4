//! Kernels that look properties up on many shapes or by many keys, and that compare strings.
//!
//! `things` has more shapes than a site's own cache holds. Each trial changes one of them or a
//! prototype, from inside the kernel, before the lookup. `names` has keys of every kind, among them
//! strings that are not interned.

use super::{Symbol, expression, fragment, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "lookupkernel",
        &[
            "try { const base = { m: 1, z: 2 }, table = Object.create(null); \
             for (let i = 0; i < 300; i++) table['p' + i] = i; \
             const things = [{ z: 1 }, { k: 1, z: 2 }, { __proto__: base }, { __proto__: base, k: 3 }, \
             Object.assign({}, { c: 1, d: 2, e: 3, f: 4, k: 5, z: 6 }), $thing, $thing], \
             names = ['z', $name, $name, $name, $name]; \
             drill((a, b, v, i) => { $strictness v?.(); let all = ''; \
             for (const thing of things) for (const name of names) all += String($lookedup) + ' '; return all; }, \
             [1, 2], [$shaken, $shaken, $shaken]); } catch {}",
            "try { const texts = [$piece, $piece, $piece, $piece, $piece]; \
             drill((a, b, v, i) => { const text = v ?? texts[i % 5]; return [$compared, $compared, $compared].join(); }, \
             [0, 1], [[1, 0], [9, 2], [0, 1, $piece], [0, 1, $piece], [0, 1, $odd]]); } catch {}",
        ],
    ),
    expression(
        "thing",
        &[
            "({ y: 1 })",
            "table",
            "base",
            "Object.create(table)",
            "[1, , 3]",
            "() => {}",
            "Object.assign(() => {}, { z: 7 })",
            "Object.freeze({ z: 8, 0: 9 })",
            "({ set z(a) {} })",
            "({ get z() { return 10; } })",
            "new Map()",
            "words",
            "Object('ab')",
            "'ab'",
            "1.5",
            "Math",
            "new Proxy({ z: 11 }, {})",
        ],
    ),
    expression(
        "name",
        &[
            "'k'",
            "'m'",
            "'length'",
            "'name'",
            "'size'",
            "'PI'",
            "'missing'",
            "'__proto__'",
            "'p' + 17",
            "['len', 'gth'].join('')",
            "'€m'.slice(1)",
            "'a key that is long enough for a rope' + 1",
            "'0'",
            "0",
            "1",
            "-1",
            "0.5",
            "4294967294",
            "undefined",
            "Symbol.toStringTag",
            "['z']",
        ],
    ),
    expression(
        "lookedup",
        &[
            "thing.z",
            "thing.m",
            "typeof thing.length",
            "typeof thing[name]",
            "thing[name] === thing.z",
            "name in Object(thing)",
            "Object.hasOwn(thing, name)",
            "Object.prototype.hasOwnProperty.call(thing, name)",
            "[thing.z, thing.z = i, thing.z]",
            "[typeof thing[name], name === '__proto__' || (thing[name] = a), typeof thing[name]]",
            "(() => { const copy = {}; for (const key in thing) if (key < 'p') copy[key] = thing[key]; return Object.keys(copy); })()",
            "(() => { let seen = ''; for (const key in thing) { if (key < 'p') seen += key; if (b === 3) delete thing.z; } return seen; })()",
        ],
    ),
    expression(
        "shaken",
        &[
            "[2, 3]",
            "[2, 1, () => { base.$common = 'changed'; }]",
            "[2, 1, () => { delete base.$common; }]",
            "[2, 1, () => { table.$common = 12; }]",
            "[2, 1, () => { delete things[$small & 3].$common; }]",
            "[2, 1, () => { Object.defineProperty(base, '$common', { get() { return things[0].z++; } }); }]",
            "[2, 1, () => { Object.setPrototypeOf(base, { missing: 13, k: 14 }); }]",
            "[2, 1, () => { Object.setPrototypeOf(base, new Proxy({}, { has: () => true })); }]",
            "[2, 1, () => { Object.$lock(things[$small & 3]); }]",
            "[2, 1, () => { things[0] = $thing; }]",
            "[2, 1, () => { things[0] = $odd; }]",
            "[2, 1, () => { names[0] = $name; }]",
        ],
    ),
    fragment("common", &["z", "m", "k", "missing"]),
    expression(
        "piece",
        &[
            "'a'",
            "''",
            "'ab'",
            "'b'",
            "'€'",
            "'€a'",
            "'\\0'",
            "'\\uffff'",
            "'€a'.slice(1)",
            "'€ab'.slice(1)",
            "['a', 'b'].join('')",
            "'ab'.repeat(9) + 'ab'.repeat(9)",
        ],
    ),
    expression(
        "compared",
        &[
            "$subject $relation $piece",
            "$piece $relation $subject",
            "(() => { switch ($subject) { case 'a': return 1; case 'ab': return 2; case '': return 3; case '€': return 4; } })()",
            "[({ a: 1, ab: 2 })[text], text === 'ab', text.slice(1)]",
        ],
    ),
    expression("subject", &["text", "text[a]", "text.charAt(a)"]),
    fragment("relation", &["===", "!==", "==", "<", "<=", ">", ">="]),
];
