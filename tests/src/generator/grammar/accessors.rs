//! Kernels that use an accessor of the object itself, and the changes that break what they assume.
//!
//! `cells` holds the objects that a kernel warms up on. Many have one shape and differ in their
//! functions. Each trial runs a change, from inside the kernel, before the access.

use super::{Symbol, expression, fragment, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "accessorkernel",
        &[
            "try { let ran = 0; const closed = k => ({ get z() { return k; }, set z(a) { k = a; } }), \
           wide = cell => { for (let i = 0; i < 300; i++) cell['p' + i] = i; return cell; }, \
           cells = $cells, first = cells[0], second = cells.at(-1); \
           drill((a, b, v, i) => { $strictness v?.(); const cell = cells[i % cells.length]; return $accessed; }, \
           [1, 2], [$upset, $upset, $upset, $upset]); console.log(ran); } catch {}",
        ],
    ),
    fragment("strictness", &["", "", "'use strict';"]),
    expression(
        "cells",
        &[
            "[$cell]",
            "[$cell, $cell]",
            "[closed(1), closed(2), $cell]",
            "[$cell, $cell, $cell, $cell, $cell, $cell]",
        ],
    ),
    expression(
        "cell",
        &[
            "closed($small)",
            "({ get z() {$getter}, set z(a) {$setter} })",
            "({ get z() {$getter}, set z(a) {$setter} })",
            "({ get z() {$getter} })",
            "({ set z(a) {$setter} })",
            "({ k: 1, get z() {$getter}, set z(a) {$setter} })",
            "Object.defineProperty({}, 'z', $descriptor)",
            "Object.defineProperty([], 'z', $descriptor)",
            "Object.defineProperty(() => {}, 'z', $descriptor)",
            "wide(closed(3))",
            "Object.create(closed(4))",
            "({ z: 5 })",
        ],
    ),
    fragment(
        "getter",
        &[
            "return ++ran;",
            "return this.k;",
            "return ran * 1073741824;",
            "if (++ran % 29 === 0) throw RangeError(); return 6;",
            "if (++ran === 50) delete this.z; return 7;",
        ],
    ),
    fragment(
        "setter",
        &[
            "ran += a;",
            "this.k = a; return 8;",
            "ran = a * 1073741824; return 9;",
            "if (++ran % 29 === 0) throw RangeError();",
        ],
    ),
    expression(
        "descriptor",
        &[
            "({ get() {$getter}, enumerable: true })",
            "({ get() {$getter}, set(a) {$setter}, configurable: true })",
            "({ get: Math.max, set: Math.abs, configurable: true })",
            "({ get: sum.bind(null, 1, 2), set: sum.bind(null, 1) })",
            "({ get: undefined })",
            "({ set: undefined })",
            "({ value: 10, writable: true })",
        ],
    ),
    expression(
        "accessed",
        &[
            "cell.z",
            "first.z + cell.z",
            "(cell.z = a)",
            "[first.z = b, second.z]",
            "(cell.z += b)",
            "cell['z']++",
            "(() => { let total = 0; for (let i = 0; i < 3; i++) total += cell.z; return total; })()",
            "(() => { try { return cell.z = cell.z; } catch (e) { return e.name + ran; } })()",
        ],
    ),
    expression(
        "upset",
        &[
            "[2, 3]",
            "[0.5, 2147483647]",
            "[2, 3, () => { Reflect.defineProperty($victim, 'z', $descriptor); }]",
            "[2, 3, () => { Reflect.defineProperty($victim, 'z', $descriptor); }]",
            "[2, 3, () => { Reflect.deleteProperty($victim, 'z'); }]",
            "[2, 3, () => { Object.$lock($victim); }]",
            "[2, 3, () => { Object.create($victim); }]",
            "[2, 3, () => { cells[0] = $cell; }]",
            "[2, 3, () => { cells[0] = $odd; }]",
        ],
    ),
    fragment("victim", &["first", "second"]),
];
