//! Kernels that take a stack trace below each kind of call, since compiled frames are found only by
//! their frame pointers and return addresses.

use super::{Symbol, expression, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "tracekernel",
        &[
            "{ const inner = (a, v) => { if (v === undefined && (a & 7) !== 3) return a; $traced }; \
           const middle = (a, v) => $tracedcall; const outer = (a, v) => [middle(a, v), a]; \
           drill((a, b, v, i) => b & 1 ? outer(a, v) : middle(b, v), $mild, $trials); }",
        ],
    ),
    statement(
        "traced",
        &[
            "return new Error().stack;",
            "%DeoptimizeNow(); return new Error().stack;",
            "try { return null.missing; } catch (error) { return error.stack; }",
            "for (let k = 0; k < 40; k++) if (k === 39) return new Error().stack;",
        ],
    ),
    expression(
        "tracedcall",
        &[
            "inner(a, v)",
            "inner.call(null, a, v)",
            "inner.bind(null, a)(v)",
            "inner(...[a, v])",
            "Reflect.apply(inner, null, [a, v])",
            "new (class { constructor() { this.made = inner(a, v); } })().made",
            "({ get read() { return inner(a, v); } }).read",
            "'' + { toString: () => inner(a, v) }",
            "new Proxy({}, { get: () => inner(a, v) }).any",
            "[a].map(it => inner(it, v))",
            "'x'.replace('x', () => inner(a, v))",
            "(function* () { yield inner(a, v); })().next().value",
            "(function deeper(left) { return left ? [deeper(left - 1)] : inner(a, v); })(3)",
        ],
    ),
];
