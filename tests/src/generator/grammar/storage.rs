//! Kernels for the layouts that compiled code relies on: double fields, packed doubles, ropes, and
//! cells that are allocated together.

use super::{Symbol, expression, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "storagekernel",
        &[
            // Its first doubles make `raw` a double field, before any code reads it.
            "{ const box = { raw: 0.5, next: null }; for (let k = 0; k < 9; k++) Object.assign(box, { raw: k + 0.5 }); \
           drill((a, b, v, i) => { $fieldstore $fieldstore return [$fieldread, $fieldread]; }, $mild, $trials); }",
            "{ const fresh = () => [0.5, 1.5, 2.5, 3.5], copy = fresh().concat(fresh()); \
           const scan = (list, from, to) => { let total = 0.5; for (let k = from; k < to; k++) $packedturn return total; }; \
           drill((a, b, v, i) => { let list = fresh(); if (v !== undefined || a > 3 || a < -1) { $holemaker $holemaker } \
           return [scan(list, b & 1, Math.min(list.length, 8)), copy.join()]; }, $mild, $trials); }",
            "drill((a, b, v, i) => { const list = [0.5, 1.5]; list[2 + (a >> 2 & 3)] = 0.25; list.push($pushed); \
           let total = 0.5; for (let k = 0; k < list.length; k++) total += list[k]; return [total, list]; }, $mild, $trials);",
            "drill((a, b, v, i) => { const whole = $half + $half + $half; return [whole, whole.length, whole.at(-1)]; }, $mild, $trials);",
            "{ let kept; drill((a, b, v, i) => { const before = kept; kept = $tree; return JSON.stringify([before, kept]); }, $mild, $trials); }",
            "{ function both() { return [$summer.apply($applied, arguments), sum.apply(null, arguments)]; } \
           drill((a, b, v, i) => both(a, b), $mild, $trials); }",
        ],
    ),
    statement(
        "fieldstore",
        &[
            "box.raw = a * 0.5 + b * 1.5;",
            "box.raw = (a + 0.5) - 0.5;",
            "box.raw = b / 4 * 4;",
            "box.raw = 2;",
            "box.raw = v ?? -(a / 2);",
            "box.raw = a >>> 0;",
            "box.next = { raw: box.raw, tagged: box.raw, other: a / 2 };",
            "box.next = [box.raw, 'text'];",
            // One place holds a double field or another, depending on the path.
            "{ const whole = b / 4 * 4, made = {}; if (a & 1) made.raw = whole; else made.tagged = whole; box.next = made; }",
            "{ const made = {}; if (a & 1) made.tagged = box.raw; else made.raw = box.raw; box.next = made; }",
        ],
    ),
    expression(
        "fieldread",
        &[
            "box.raw",
            "box.raw === 2",
            "Object.is(box.raw, a)",
            "ints[box.raw]",
            "box.raw + b",
            "[a, box, box.raw].at(-1) === 2",
            "members.has(box.raw)",
            "[typeof box.raw, !box.raw, box.raw ?? 1]",
            "(box.raw | 0) + box.raw * 0.5",
            "(i & 1 ? box.raw : b) === 2",
            "((x, y) => [x + b, y === 2])(v ?? 1, box.raw)",
            "box[i & 1 ? 'raw' : 'next'] === 2",
            "Object.values({ ...box.next }).map(it => it === 2)",
            "[box.next?.tagged === b, !box.next?.tagged, ints[box.next?.tagged]]",
        ],
    ),
    statement(
        "packedturn",
        &[
            "total += list[k];",
            "copy[k] = list[k] * 2;",
            "{ const next = list[k]; total = next < 2 ? total + 0.5 : next; copy[k] = next; }",
            "list[k] += list[to - 1 - k] * 0.5;",
            "{ total += list[k]; if (k === 5) list.pop(); }",
        ],
    ),
    statement(
        "holemaker",
        &[
            "delete list[b & 3];",
            "list.length = 6;",
            "list.length = 6;",
            "list[4 + (a & 3)] = 0.5;",
            "list.push(0.5);",
            "list.reverse();",
            "list.copyWithin(a & 7, b & 7);",
            "list.fill(0.5, a & 7);",
            "list.splice(a & 7, b & 1, 0.5);",
            "list.unshift(0.5);",
            "list.sort();",
            "list = list.concat($numbers);",
            "list = list.slice(b & 3);",
            "list = [0.5, , 1.5];",
            "list[1] = v;",
        ],
    ),
    expression(
        "half",
        &[
            "'sixteen units...'",
            "'k'",
            "'wide €'.repeat(a & 3)",
            "'abcdefgh'.repeat(b & 3)",
            "(a + '')",
            "b",
        ],
    ),
    expression("tree", &["a", "b / 4", "null"]).or(&[
        "({ left: $tree, right: $tree })",
        "({ left: $tree, right: ({ left: a, right: $tree }) })",
        "[$tree, $tree, $tree]",
    ]),
    expression("pushed", &["b / 8", "b", "a * 0.5", "v ?? a"]),
    expression("applied", &["null", "null", "arguments"]),
];
