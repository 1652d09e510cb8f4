//! Kernels of BigInt arithmetic, much of which is cut down to 64 bits or fewer.
//!
//! Their `a` and `b` are BigInts. A trial may make `v` a function, which runs while parts of an
//! expression wait in the frame.

use super::{Symbol, expression, fragment, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "bigintkernel",
        &[
            "try { const signed = BigInt64Array.of(-1n, 2n), unsigned = BigUint64Array.of(-1n, 2n), \
             same = (a, v) => (v?.(), a); drill((a, b, v, i) => { $bigintbody }, \
             [$bigconstant, 5n], [$bigtrial, $bigtrial, $bigtrial, $bigtrial, $bigtrial]); } catch {}",
        ],
    ),
    fragment(
        "bigintbody",
        &[
            "return $wrapped;",
            "return [$wrapped, $big, $big $compare $big];",
            "a = $wrapped; b = $wrapped; return [a ^ b, a >> 7n, a | 1n, b & a, $wrapped];",
            "for (let k = 0; k < 3; k++) { const whole = $big; a = $wrapped; v?.(); b = whole & 0xffffn; } return [a, b];",
            "for (let k = 0; k < (i & 3); k++) { a = k & 1 ? $wrapped : $wrapped; a ^= a >> 33n; } return a;",
            "signed[i & 1] = $big; unsigned[1] += $big; return [...signed, ...unsigned];",
            "a++; --b; const held = { sum: a + b }; return BigInt.asIntN(64, same(held, v).sum * a);",
        ],
    ),
    expression(
        "wrapped",
        &[
            "BigInt.asUintN(64, $big)",
            "BigInt.asIntN(64, $big)",
            "BigInt.asUintN($width, $big)",
            "BigInt.asIntN($width, $big)",
            "($big & 0xffffffffffffffffn)",
            "($bigconstant & $big)",
        ],
    ),
    expression(
        "big",
        &[
            "a",
            "(a $bigoperator b)",
            "(a $bigoperator $bigconstant)",
            "(a * b + same(b, v))",
            "(a $bigshift)",
            "(b $bigoperator BigInt(i - 2))",
            "(signed[i & 1] $bigoperator unsigned[0])",
        ],
    )
    .or(&[
        "($big $bigoperator $big)",
        "($big $bigshift)",
        "($wrapped $bigshift)",
        "($wrapped $bigoperator $wrapped)",
        "(~$big)",
        "(-$big)",
    ]),
    fragment(
        "bigoperator",
        &["+", "-", "*", "*", "&", "|", "^", "^", "/", "%"],
    ),
    fragment(
        "bigshift",
        &[
            "<< 1n", "<< 63n", "<< 64n", "<< -3n", ">> 0n", ">> 29n", ">> 63n", ">> 64n",
        ],
    ),
    fragment("width", &["64", "1", "8", "32", "63"]),
    expression(
        "bigconstant",
        &[
            "3n",
            "0n",
            "(-1n)",
            "0xffffffffn",
            "0x7fffffffffffffffn",
            "0x8000000000000000n",
            "(-0x8000000000000000n)",
            "(-0x8000000000000001n)",
            "0x9e3779b97f4a7c15n",
            "0x10000000000000000n",
            "(-0x123456789abcdef0123456789n)",
        ],
    ),
    expression(
        "bigtrial",
        &[
            "[$bigconstant, $bigconstant]",
            "[$bigconstant, $bigconstant]",
            "[$bigconstant, $bigconstant, () => %DeoptimizeNow()]",
            "[$bigconstant, $bigconstant, () => 0]",
            "[3n ** 3000n, 7n]",
            "[1, 2n]",
            "[2n, Object(3n)]",
        ],
    ),
];
