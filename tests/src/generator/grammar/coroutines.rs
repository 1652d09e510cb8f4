//! Kernels that resume generators and call async functions, and the ways to disturb them.
//!
//! A kernel's `v` is undefined while it warms up. A trial makes it a function, which the coroutine
//! or its consumer calls in mid-step.

use super::{Symbol, expression, fragment, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "coroutinekernel",
        &[
            "try { let it, ended = 0; function* inner(a) { try { return (yield a) + (yield 2); } finally { ended++; } } \
             function* steps(a, b, v) { 'use strict'; $steps } \
             drill((a, b, v, i) => { it = steps.call(i, a, b, v); return [$stepped, ended]; }, \
             $mild, [$disturbance, $disturbance, $disturbance, $disturbance]); } catch {}",
            "try { let it; const log = [], task = async (a, b, v) => { $task }; \
             drill((a, b, v, i) => { task(a, b, v).then(x => log.push(x), e => log.push(e?.name)); return log.length; }, \
             $mild, [$disturbance, $disturbance, $disturbance]); \
             (async () => { for (let i = 0; i < 30; i++) await 0; console.log(log.slice(20).join()); })(); } catch {}",
        ],
    ),
    fragment(
        "steps",
        &[
            "yield a; yield v?.(); yield a + b;",
            "for (let k = 0; k < 3; k++) a += (yield v?.() ?? a * b) ?? this;",
            "try { yield a; v?.(); yield b; } finally { yield ++ended; }",
            "for (;;) try { b = yield b; return v?.(); } catch (e) { yield e; }",
            "v?.(); return yield* inner(a + b);",
            "for (const x of inner(a)) for (const y of [x, b]) yield v?.() ?? x * y;",
        ],
    ),
    expression(
        "stepped",
        &[
            "it.next().value, it.next(a).value, it.next(b).done",
            "it.next(), it.throw(a), it.next()",
            "it.next(), it.return(b), it.next()",
            "(() => { let total = 0; for (const x of it) { total += x; if (total > 99) break; } return total; })()",
            "(() => { try { it.next(); return it.next(b); } catch (e) { return [e?.name, it.next()]; } })()",
            "(([x, y]) => x + y)(it), it.next()",
            "(v?.(), it.next(a)), it.next(b)",
        ],
    ),
    fragment(
        "task",
        &[
            "return v?.() ?? a + b;",
            "if (a > 9) throw RangeError(); return Promise.resolve(v?.() ?? a);",
            "return (await a) * (await (v?.() ?? b));",
            "for (let k = 0; k < 2; k++) try { a += await (v?.() ?? Promise.resolve(b)); } catch { a--; } return a;",
        ],
    ),
    expression(
        "disturbance",
        &[
            "$extremes",
            "[0.5, 'text']",
            "[1, 2, () => { throw SyntaxError(); }]",
            "[1, 2, () => it.next().value]",
            "[1, 2, () => it.return(5).value]",
            "[1, 2, () => %DeoptimizeNow()]",
            "[1, 2, () => Promise.reject(EvalError()).catch(e => e.name)]",
            "[1, 2, () => ({ then(resolve) { resolve(6); } })]",
            "[1, 2, () => { it = { next: it.next }; }]",
            "[1, 2, () => { it = Object.assign((async function* () {})(), { next: it.next }); }]",
        ],
    ),
];
