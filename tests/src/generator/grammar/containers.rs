//! Kernels that copy, edit and search objects, arrays and collections by the runtime's shortcuts.
//!
//! Each reads the result in compiled code, which must notice a shape or a storage that has changed.

use super::{Symbol, expression, fragment, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "containerkernel",
        &[
            "try { const parent = {}, backlog = Array.from({ length: 400 }, (_, i) => $backlogged), \
           ledger = new Map(); \
           drill((a, b, v, i) => { v?.(); $containeruse }, [1, 2], \
           [$containertrial, $containertrial, $containertrial]); } catch {}",
        ],
    ),
    expression("backlogged", &["i", "i / 2", "'e' + i"]),
    statement(
        "containeruse",
        &[
            "const made = $copied; $propertyedit $propertyedit return [made.x, made.y, made.z, Object.keys(made)].join();",
            "const made = $copied; const before = made.z; $propertyedit return [before, made.z, JSON.stringify(made)].join();",
            "const before = backlog[1]; $backlogedit return [before, backlog[1], backlog.length, backlog.indexOf(b)].join();",
            "const made = $joined; return [made[0], made[2], made.length, made.includes(a)].join();",
            "const list = $argumentlist; $listedit return [Array.of.apply(Array, list), Array.of(...list), Math.max(...list)].join('|');",
            "ledger.set(i, a).set('k' + i, b); ledger.delete(i - 2); return [ledger.size, ledger.get(3), [...ledger.keys()][1]].join();",
        ],
    ),
    expression(
        "argumentlist",
        &[
            "[a, b, i]",
            "[a, , 0.5]",
            "[1, 2, 3, 4, a, b]",
            "(function () { return arguments; })(a, b)",
            "(function () { 'use strict'; return arguments; })(a, b, i)",
            "(function (x) { const list = arguments; x = i; return list; })(a, b)",
        ],
    ),
    statement(
        "listedit",
        &[
            ";",
            "list.length = i % 8;",
            "if (a > 1) delete list[0];",
            "list[list.length++] = b;",
            "if (a > 1) Object.defineProperty(list, 1, { get: () => list.length-- });",
        ],
    ),
    expression(
        "copied",
        &[
            "({ ...$record })",
            "({ y: 0, ...$record, w: a })",
            "(({ y, ...rest }) => rest)($record)",
            "Object.assign(Object.create(parent), $record, $record)",
            "JSON.parse(JSON.stringify($record))",
        ],
    ),
    expression(
        "record",
        &[
            "({ x: a, y: b, z: i })",
            "({ u: 1, t: 2, s: 3, z: a, y: b, x: i })",
            "Object.freeze({ z: b, x: a })",
            "({ x: a, get y() { return b; } })",
            "({ 0: a, z: b })",
        ],
    ),
    statement(
        "propertyedit",
        &[
            "delete made.$recordkey;",
            "if (a > 1) delete made.$recordkey;",
            "made.$recordkey = b;",
            "Object.defineProperty(made, '$recordkey', { enumerable: a > 1, writable: b > 1 });",
            "Object.defineProperty(made, '$recordkey', { get: () => b });",
        ],
    ),
    fragment("recordkey", &["x", "y", "z"]),
    statement(
        "backlogedit",
        &[
            "backlog.push(backlog.shift());",
            "backlog.splice(1, 2, a);",
            "backlog.length = 300 + i * 9; backlog.shift();",
        ],
    ),
    expression(
        "joined",
        &[
            "[a].concat(holey, b, doubles)",
            "[...ints, ...[a, b], ...members]",
            "Array.from(new Set([a, b, i]))",
            "holey.with(0, a).toSorted()",
            "(function (first) { first = b; return [].slice.call(arguments); })(a, b, i)",
        ],
    ),
    expression(
        "containertrial",
        &[
            "[2, 1]",
            "[0.5, -0]",
            "['s', NaN]",
            "[2, 3, () => { Reflect.defineProperty(parent, '$recordkey', { set(a) { this.w = a; } }); }]",
            "[2, 3, () => { Object.freeze(backlog); }]",
            "[2, 3, () => { ledger.clear(); }]",
        ],
    ),
];
