//! The outline of a program: its globals and functions, then rounds that warm them up, with changes
//! in between.
//!
//! `tick` makes the pending change when the fuse has burnt down, so that it happens under running
//! code.

use super::{Scope, Symbol, expression, fragment, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "program",
        &[
            "$mode$globals$classes$instances$functions$driver$fixtures$kernels$warm$round$round$round$round$builtinkernel$ending",
        ],
    ),
    statement("ending", &["", "", "", "", "$async$event$jobs"]),
    statement("async", &["async function job(a, b) {$waiting}"]),
    statement("waiting", &["$locals$await$block$return"]).within(|_| {
        Some(Scope {
            rank: 1,
            may_await: true,
            statement_depth: 1,
            ..Scope::default()
        })
    }),
    statement(
        "jobs",
        &[
            "(async () => { for (let i = 0; i < 40; i++) console.log(await job(i, i < 30 ? 2 : B).catch(e => e?.name)); })();",
        ],
    ),
    statement("mode", &["", "'use strict';"]),
    statement("globals", &["$scalars$counters$ticker$isolated$converter"]),
    statement(
        "scalars",
        &[
            "var a = 1, b = 2, x = 3, y = 0.5, g = 0, i = 1, s = 'abc';",
            "let a = 1, b = 2, x = 3, y = 4, g = 0.5, i = 1, s = 'abc';",
        ],
    ),
    statement(
        "counters",
        &[
            "var count = 0, fuse = 0, pending;",
            "let count = 0, fuse = 0, pending;",
        ],
    ),
    statement(
        "ticker",
        &["function tick() { if (--fuse === 0) pending(); }"],
    ),
    statement("isolated", &["%NeverOptimizeFunction(tick);", ""]),
    statement(
        "converter",
        &["const boxed = { valueOf() { tick(); return ++count; } };"],
    ),
    statement("classes", &["$base$derived$legacy$inherit"]),
    statement(
        "base",
        &[
            "class Base { constructor(a, b) { this.x = a; this.y = b; } m(a, b) {$method} $accessor }",
            "class Base { x = $literal; #p = 1; constructor(a, b) { this.y = b; this.#p = a; } \
             m(a, b) { return this.#p++ + a; } $accessor }",
        ],
    ),
    fragment(
        "accessor",
        &[
            "get z() { return this.k; } set z(a) { this.k = a; } k = 7;",
            "get z() { tick(); return count; } set z(a) { tick(); g = a; }",
            "z = $literal;",
        ],
    ),
    statement(
        "derived",
        &[
            "class Derived extends Base {}",
            "class Derived extends Base { constructor(a, b) { super(b, a); this.w = $initial; } }",
            "class Derived extends Base { w = 2; m(a, b) { return super.m(b, a) + super.z; } }",
        ],
    ),
    statement(
        "legacy",
        &[
            "function Point(a, b) { this.x = a; this.y = b; }",
            "function Point(a) { this.x = new.target === Point ? a : -a; this.y = arguments[1]; }",
            "function Point(a, b) { if (a > 5) this.y = b; this.x = a; this.y = $initial; tick(); }",
            "function Point(a, b) { this.x = a; this.y = b; if (b !== b || a > 20) return { y: a, x: b, m: h0 }; }",
        ],
    ),
    // A constructor may run before the globals are initialized.
    expression(
        "initial",
        &[
            "b",
            "(a $arithmetic b)",
            "(b $bitwise a)",
            "Math.$function(a)",
            "(g = a)",
        ],
    ),
    statement(
        "inherit",
        &["Point.prototype.z = 3; Point.prototype.m = function (a, b) {$method};"],
    ),
    statement("instances", &["$objects$arrays$arguments"]),
    statement(
        "objects",
        &[
            "var o = $instance, q = $instance;",
            "let o = $instance, q = $instance;",
        ],
    ),
    statement(
        "arrays",
        &[
            "var r = $array, map = new Map(); const t = new $typed(8).fill(3), set = new Set([1, 2]), view = new DataView(t.buffer);",
        ],
    ),
    statement(
        "arguments",
        &["var A = $small, B = $literal, O = $instance, P = O, R = $array;"],
    ),
    statement("functions", &["$leaves$generator$low$middle$high$probe"]),
    statement("leaves", &["$first$second"]),
    statement("first", &["function h0(a, b) {$leaf}"]),
    statement(
        "second",
        &[
            "var h1 = function (a, b) {$leaf};",
            "var h1 = (a, b = $literal) => $leafvalue;",
            "var h1 = (x => (a, b) => $leafvalue)($literal);",
            "var h1 = function () { return arguments.length + arguments[0]; };",
            "var h1 = function (a, b) { arguments[0] = b; b = 2; return a + arguments[1]; };",
            "var h1 = (...r) => $leafvalue;",
            "var h1 = function () { let x = 0; for (let i = 0; i < arguments.length; i++) x += arguments[i]; return x; };",
            "var h1 = Function('a', 'b', 'with (q) return x + eval(`a`);');",
            "var h1 = function () { return h0.apply(this, arguments); };",
            "var h1 = function (a, b) { if (b === 7) return a; return h0.apply(this, arguments); };",
            "var h1 = (...r) => h0(...r);",
            "var h1 = (a, ...r) => { if (a > 20) r[0] = a; return h0(...r) + new Point(...r).x; };",
        ],
    ),
    statement("generator", &["function* gen(a, b) {$coroutine}"]),
    statement("low", &["function f0(a, b, o, r) {$lowbody}"]),
    statement("middle", &["function f1(a, b, o, r) {$middlebody}"]),
    statement("high", &["function f2(a, b, o, r) {$highbody}"]),
    // Deep in an expression, a stale value seldom reaches the output. Here each one is printed.
    statement(
        "probe",
        &[
            "function probe(a, b, o, r, i) { return [$probed, $probed, $probed, $probed, $probed]; }",
        ],
    ),
    expression(
        "probed",
        &[
            "t[i]",
            "t.length",
            "r[i]",
            "r[i - 2]",
            "[1, , 3][i]",
            "r.length",
            "o.$field",
            "q.$field",
            "o.m(a, b)",
            "$callee(a, b)",
            "$scalar",
            "(a $arithmetic b)",
            "(a $bitwise b)",
            "(a $compare b)",
            "Math.$function(a)",
            "(o instanceof $class)",
            "new $class(a, b).$field",
            "(tick(), $scalar)",
        ],
    ),
    statement(
        "leaf",
        &["$return", "$simple$return", "$locals$statement$return"],
    )
    .within(|_| {
        Some(Scope {
            statement_depth: 1,
            ..Scope::default()
        })
    }),
    statement("method", &["$receiver$leaf"]),
    statement("receiver", &["const o = this;"]),
    expression("leafvalue", &["$n"]).within(|_| Scope::function(0)),
    statement("coroutine", &["$locals$yield$block$yield"]).within(|_| {
        Some(Scope {
            may_yield: true,
            statement_depth: 1,
            ..Scope::default()
        })
    }),
    statement("lowbody", &["$locals$block$return"]).within(|_| Scope::function(1)),
    statement("middlebody", &["$locals$block$call$return"]).within(|_| Scope::function(2)),
    statement(
        "highbody",
        &[
            "$locals$block$call$result",
            "$locals$call$block$result",
            "$locals$spin$result",
        ],
    )
    .within(|_| Scope::function(3)),
    statement("driver", &["$runner$interpreted"]),
    statement(
        "runner",
        &["function run(turns, f) { for (let i = 0; i < turns; i++) \
           try { console.log(f(i & 1 ? i : A, B, i & 2 ? P : O, R, i & 7)); } catch (e) { console.log(e?.name ?? e); } }"],
    ),
    statement("interpreted", &["%NeverOptimizeFunction(run);"]),
    statement("warm", &["run(30, f2); run(32, probe);"]),
    statement(
        "round",
        &["$event$run$look$state", "$event$event$run$look$state"],
    ),
    statement("look", &["run(8, probe);"]),
    statement(
        "event",
        &[
            "try {$change} catch {}",
            "try {$input} catch {}",
            "fuse = $turns; pending = () => {$change};",
        ],
    ),
    statement(
        "run",
        &[
            "run($turns, f2);",
            "run(12, f2);",
            "run($turns, f2); run(12, f1);",
            "run(12, f0); run(4, f2);",
        ],
    ),
    statement("state", &["console.log(count, g, x, y, o, q, r, t, O, R);"]),
    statement(
        "input",
        &[
            "A = $odd;",
            "B = $odd;",
            "A = $edge;",
            "B = $edge;",
            "P = $instance;",
            "O = P = $instance;",
            "R = $array;",
            "$foreign",
        ],
    ),
    statement(
        "foreign",
        &[
            "P = $odd;",
            "R = $odd;",
            "P = new Proxy(O, {});",
            "P = Object.create(O);",
            "R = 'text';",
            "A = B = 5n;",
        ],
    ),
    statement("change", &["$assignment", "$reflection", "$reflection"]),
    statement(
        "assignment",
        &[
            "$scalar = $odd;",
            "$scalar = $edge;",
            "$holder.$field = $odd;",
            "$holder.$field = $edge;",
            "delete $holder.$field;",
            "$list[$small] = $odd;",
            "$list[$small] = $edge;",
            "$target = $replacement;",
        ],
    ),
    statement(
        "reflection",
        &[
            "Object.defineProperty($holder, '$field', { get() { tick(); return count++; }, set(a) { g = a; } });",
            "Object.defineProperty($holder, '$field', { value: $literal, writable: false });",
            "Object.defineProperty($holder, '$field', { get() { throw count++; }, configurable: true });",
            "Object.defineProperty($list, $small, { get() { tick(); return count++; }, configurable: true });",
            "Object.$lock($holder);",
            "Object.$lock($list);",
            "Object.setPrototypeOf($holder, { z: $literal, w: $odd, m: h1 });",
            "Object.setPrototypeOf($list, [$literal, $odd, 3, 4, 5, 6, 7, 8, 9]);",
            "Object.setPrototypeOf(Derived, Point);",
            "Point.prototype = { z: $odd, m: h1 };",
            "Object.prototype.$field = $literal;",
            "Array.prototype[$small] = $literal;",
            "Object.prototype[$small] = $literal;",
            "Array.prototype[Symbol.iterator] = function* () { yield count++; yield 2; };",
            "Array.prototype.$patched = function () { return count++; };",
            "Math.$function = a => count++;",
            "Function.prototype.call = Function.prototype.apply = () => count++;",
            "Object.defineProperty(Base, Symbol.hasInstance, { value: () => count++ & 1 });",
            "$holder.valueOf = () => count++;",
            "delete $list[$small];",
            "$list.length = $small;",
            "$list.constructor = { [Symbol.species]: function () { count++; return []; } };",
            "t.buffer.transfer();",
            "R.buffer.resize(8);",
            "map = new (class extends Map {})([[1, $odd]]);",
            "map = { get: Map.prototype.get, has: Map.prototype.has, set: Math.max };",
            "o = $instance;",
            "r = $array;",
        ],
    ),
    fragment("scalar", &["g", "x", "y"]),
    fragment(
        "holder",
        &["O", "O", "P", "o", "q", "Base.prototype", "Point.prototype"],
    ),
    fragment("list", &["R", "R", "r"]),
    fragment("lock", &["freeze", "seal", "preventExtensions"]),
    fragment("patched", &["push", "pop", "indexOf", "forEach", "map"]),
    fragment(
        "target",
        &[
            "h0",
            "h1",
            "f0",
            "O.m",
            "Base.prototype.m",
            "Point.prototype.m",
        ],
    ),
    expression(
        "replacement",
        &[
            "Math.max",
            "((a, b) => $leafvalue)",
            "function (a, b) { return $leafvalue; }",
            "Math.min.bind(null, 3)",
        ],
    ),
    expression(
        "instance",
        &[
            "({ x: 1, y: 2, z: 3, m: h0 })",
            "({ y: $literal, x: $literal, z: 0.5, m: h0 })",
            "({ x: 1, y: 2, get z() { tick(); return count; }, set z(a) { count++; }, m: h0 })",
            "new Base($literal, $literal)",
            "new Derived($literal, $literal)",
            "new Point($literal, $literal)",
        ],
    ),
    expression(
        "array",
        &[
            "[1, 2, 3, 4, 5, 6, 7, 8]",
            "[$literal, $literal, 3, 4, 5, 6, 7, 8]",
            "[0.5, 1, 2.5, 3, 4, -0, 6, 7]",
            "[1, , 3, 4, , 6, 7, 8]",
            "[1, $odd, 3, 4, 5]",
            "new Array(8).fill($literal)",
            "new Array(3)",
            "new $typed([1, -2, 3.5, 4, 300, 6, $edge, 8])",
            "$hollow",
        ],
    ),
    expression(
        "hollow",
        &[
            "new $typed(new ArrayBuffer(64, { maxByteLength: 128 }))",
            "[]",
            "new Array(6)",
        ],
    ),
];
