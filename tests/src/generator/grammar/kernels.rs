//! Kernels: functions of one idea, which are warmed up on mild arguments and then tried on extreme
//! ones.
//!
//! A fault in one fold or one inlined built-in seldom shows in a large function, where some other
//! guard fails first. A kernel has few guards, and its result is printed as it is. Its `a` and `b`
//! are numbers, and `i` counts its calls. Its `v` is undefined while it warms up, and may later be
//! anything.

use super::{Symbol, expression, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement("fixtures", &["$collections$meddler$drill$undrilled"]),
    statement(
        "collections",
        &[
            "const ints = [10, 20, 30, 40], doubles = [0.5, -0, 2.5, NaN], holey = [1, , 3], \
           words = Int32Array.of(1, -2, 3, 4), octets = Uint8Array.from({ length: 16 }, (_, i) => i * 37), \
           bytes = new DataView(octets.buffer), signed = new Int8Array(octets.buffer), members = new Set([0, 3, -2, 0.5, NaN, 4294967294]), \
           lookup = new Map(members.entries()), weak = new WeakMap([[ints, 1]]), sum = (a, b) => a + b, \
           revoked = target => { const { proxy, revoke } = Proxy.revocable(target, {}); revoke(); return proxy; };",
        ],
    ),
    // It changes whatever it is given, and an array that it is not given.
    statement(
        "meddler",
        &[
            "function meddle(first, second) { if (first?.length) first[0]++; if (second?.length) second[0]++; return ints[1]++; }",
        ],
    ),
    // The empty loop moves the clock on, until code from the compile thread is installed. After
    // each trial the kernel is warmed up again, so that it is compiled with what it has learned.
    statement(
        "drill",
        &["function drill(kernel, warm, trials) { \
           const attempt = (i, [a, b, v]) => { try { return kernel(a, b, v, i); } catch (e) { return e?.name; } }; \
           %NeverOptimizeFunction(attempt); \
           for (let i = 0; i < 22; i++) attempt(i, warm); for (let i = 0; i < 4000; i++); \
           for (const trial of trials) { for (let i = 0; i < 8; i++) attempt(i, warm); \
           console.log(attempt(0, trial), attempt(3, trial)); } }"],
    ),
    statement("undrilled", &["%NeverOptimizeFunction(drill);"]),
    statement(
        "kernels",
        &[
            "$builtinkernel$builtinkernel$builtinkernel$otherkernel$otherkernel$accessorkernel$lookupkernel$coroutinekernel$bigintkernel$unsignedkernel$floatkernel$storagekernel$storagekernel$loopkernel$loopkernel$sinkkernel$constantkernel$callbackkernel$tracekernel",
        ],
    ),
    statement(
        "builtinkernel",
        &["try { drill((a, b, v, i) => $used, $mild, $trials); } catch {}"],
    ),
    statement(
        "otherkernel",
        &[
            "drill((a, b, v, i) => $truncated, $mild, $trials);",
            "drill((a, b, v, i) => $truncated, $lopsided, $trials);",
            "drill((a, b, v, i) => $consumer, $mild, $trials);",
            "$containerkernel",
            "$containerkernel",
            "drill(function (a, b, v, i) { const list = $fresh; let total = 0; \
             for (const target of $targets) total += $forwarded; return total; }, $mild, $trials);",
        ],
    ),
    // The state of a hash, in a local and in an object. It may start as any number.
    statement(
        "unsignedkernel",
        &[
            "drill((a, b, v, i) => { let h = $unsignedstart; for (let k = 0; k < i % 4; k++) h = $unsignedstep; return [h, h % $modulus]; }, \
             $unsignedwarm, [$unsignedtrial, $unsignedtrial, $extremes, [$edge, 1], $strange]);",
            "{ const box = { h: 4000000000 }; drill((a, b, v, i) => { const h = i % 3 ? box.h : a; box.h = $unsignedstep; \
             return [box.h, h | 0, b % $modulus]; }, $unsignedwarm, [$unsignedtrial, $unsignedtrial, $extremes, [$edge, 1]]); }",
        ],
    ),
    expression(
        "unsignedstart",
        &["a", "a", "0", "0x811c9dc5", "-1", "a >>> 0"],
    ),
    expression(
        "unsignedstep",
        &[
            "(h * 31 + b) >>> 0",
            "(Math.imul(h ^ b, 16777619) + 1) >>> 0",
            "(h + h % $modulus + 3000000000) >>> 0",
            "(b & 1 ? h : (h - 1000000007) >>> 0)",
            "(h * 2654435761) >>> 0",
            "((h >>> 0) % $modulus - b) >>> 0",
        ],
    ),
    expression(
        "modulus",
        &[
            "1",
            "3",
            "16",
            "97",
            "65521",
            "2147483647",
            "2147483648",
            "0",
            "-7",
            "2.5",
        ],
    ),
    expression(
        "unsignedwarm",
        &["[3000000000, 7]", "[4294967295, 2]", "[5, 2000000000]"],
    ),
    expression(
        "unsignedtrial",
        &[
            "[-0, 1]",
            "[-1, -97]",
            "[2147483648, 0]",
            "[4294967295.5, 3]",
            "[4294967296, -16]",
            "[0.5, 1]",
        ],
    ),
    expression(
        "mild",
        &[
            "[0, 1]", "[1, 2]", "[2, 1]", "[1, 1]", "[-1, 2]", "[0.5, 2]", "[3, 0]",
        ],
    ),
    // A sum overflows, and a product does not.
    expression(
        "lopsided",
        &[
            "[1, 2147483647]",
            "[2147483647, 1]",
            "[-1, -2147483648]",
            "[65536, 65536]",
        ],
    ),
    // Integers come first, since they pass the guards on types and so stay in compiled code.
    expression(
        "trials",
        &[
            "[$extremes, $extremes, $extremes, [$edge, $edge], [$edge, 1], $strange, $strange, $strange]",
        ],
    ),
    expression(
        "extremes",
        &[
            "[2147483647, 2147483647]",
            "[-2147483648, -2147483648]",
            "[2147483647, -2147483648]",
            "[65536, 65536]",
            "[$extreme, $extreme]",
            "[$extreme, $small]",
            "[$small, $extreme]",
        ],
    ),
    expression(
        "extreme",
        &[
            "0",
            "-1",
            "-2",
            "46341",
            "138547333",
            "1073741824",
            "2000000001",
            "-1999999999",
            "2147483647",
            "-2147483648",
        ],
    ),
    expression(
        "strange",
        &["[1, 2, $exotic]", "[0, 1, $exotic]", "[$odd, 1, $odd]"],
    ),
    expression(
        "exotic",
        &[
            "holey",
            "doubles",
            "words",
            "bytes",
            "lookup",
            "members",
            "weak",
            "sum",
            "Math.abs",
            "sum.bind(null)",
            "'wide €'",
            "Object('boxed')",
            "Symbol.iterator",
            "7n",
            "new Proxy([1, 2], {})",
            "new Proxy(sum, {})",
            "revoked([])",
            "revoked(sum)",
            "Object.freeze([1, 2])",
            "Object.seal([1, 2])",
            "Object.defineProperty([1, 2], 'length', { writable: false })",
            "Object.assign([], { length: 4294967295, toString: null })",
            "({ length: 2, 0: 5, 1: 6 })",
            "new (class extends Array {})(1, 2)",
            "Object.setPrototypeOf(new Set([1]), Map.prototype)",
            "Object.create(DataView.prototype)",
            "new DataView(new ArrayBuffer(8, { maxByteLength: 16 }))",
            "new Map([[1, 2]]).keys()",
        ],
    ),
    // Arithmetic whose check a careless use would drop.
    expression(
        "operand",
        &[
            "a",
            "a + b",
            "a + b",
            "a - b",
            "a * b",
            "a * 31 + b",
            "a * b + (a & b)",
            "a * b + b * (a >> 1)",
            "a >> 2",
            "a + 1",
            "-a",
            "a / b",
            "a % b",
            "a >>> 0",
            "(a + b) | 0",
            "v ?? a",
        ],
    ),
    expression(
        "used",
        &[
            "$builtin",
            "$builtin",
            "$builtin",
            "$builtin | 0",
            "($builtin + b) | 0",
            "1 / $builtin",
            "ints[$builtin]",
        ],
    ),
    expression(
        "numbers",
        &["ints", "ints", "doubles", "holey", "[a, b]", "(v ?? ints)"],
    ),
    expression("text", &["'abcd'", "'a\\u{1f600}€'", "('ab' + b)"]),
    expression(
        "numeral",
        &["(a + '.5')", "(' 0x' + b)", "(a + 'e' + b)", "'-'"],
    ),
    expression("shift", &["24", "24", "24", "16", "25"]),
    expression("summer", &["sum", "Math.max", "meddle"]),
    // What else reads an integer whole.
    expression(
        "consumer",
        &[
            "$numbers[$operand]",
            "$text[$operand]",
            "words[$operand]",
            "words[($operand) >> 2]",
            "1 / ($operand)",
            "(signed[a & 15] << $shift) >> $shift",
            "(words[$operand] = b, words.join())",
            "(octets[1] = $operand, octets[1])",
            "($operand) $compare ($operand)",
            "($operand) ? 1 : 2",
            "`${$operand}`",
            "($operand) in ints",
            "(x => { switch (x) { case 0: return 'zero'; case -2: return 'two'; case 3: return 'three'; } })($operand)",
        ],
    ),
    // Integer arithmetic that may pass 2^53, where doubles round, before it is truncated.
    expression(
        "truncated",
        &[
            "($chain * $factor) | 0",
            "($chain * $factor) $bitwise b",
            "($chain * $factor + $chain) >>> 0",
            "($chain + $chain) | 0",
            "~$chain",
            "Math.imul($chain, $chain)",
            "(words[0] = $chain * $factor, words[0])",
        ],
    ),
    expression(
        "chain",
        &[
            "a",
            "(a * 31 + b)",
            "(a * $factor + b)",
            "(b - a * $factor)",
            "(a + b)",
            "(a >>> 0)",
        ],
    )
    .seldom(&[
        "($chain + $chain)",
        "($chain - $chain)",
        "($chain * $factor)",
        "($chain * $chain)",
        "($chain | 0)",
        "($chain & 65535)",
    ]),
    expression(
        "factor",
        &[
            "31", "-7", "255", "65599", "500001", "524287", "1048575", "4194303", "16777619",
        ],
    ),
    // One site, with a target that leaves a list alone and one that does not.
    expression(
        "fresh",
        &["[a, b]", "[1, 2]", "arguments", "((...rest) => rest)(a, b)"],
    ),
    expression(
        "targets",
        &[
            "[sum, sum, { apply: meddle, call: meddle }, sum]",
            "[sum, meddle, sum]",
            "[Math.max, meddle.bind(null), sum, Math.max]",
        ],
    ),
    expression(
        "forwarded",
        &[
            "target.apply(null, list)",
            "target.call(null, list, b) + list[0]",
            "target(...list)",
            "target(list) + sum(...list)",
        ],
    ),
];
