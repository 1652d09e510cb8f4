//! Kernels for floats that are never made canonical on their way: whole ones, and NaNs of any bits.

use super::{Symbol, expression, statement};

pub static SYMBOLS: &[Symbol] = &[
    statement(
        "floatkernel",
        &[
            // The NaN in the buffer has every bit set. One function reads it, and the other does not.
            "{ const buffer = new Float64Array(4), store = [0.5, 1.5]; new Int32Array(buffer.buffer).fill(-1, 6); \
             const put = x => { store[1] = -x; }; \
             drill((a, b, v, i) => { buffer[0] = a; buffer[1] = b; store[0] = $floatsum; put(store[0]); return $readback; }, $mild, $trials); }",
            "{ const store = [0.5, 1.5]; drill((a, b, v, i) => { store[0] = $anynan; store[1] = -store[0]; return $readback; }, $mild, $trials); }",
            "drill((a, b, v, i) => [($natural) $compare $small, $small $compare ($natural), ($natural) >>> 0], $mild, $trials);",
        ],
    ),
    expression(
        "floatsum",
        &[
            "buffer[0] + buffer[1]",
            "buffer[0] * buffer[1] - 1",
            "buffer[0] / buffer[1]",
            "buffer[0] % 3",
            "1 * buffer[i & 3] / 1",
            "buffer[i & 3] / -4 / 2 ** 1023",
            "2 * buffer[i & 3]",
            "buffer[i & 3]",
            "(buffer[0] + buffer[1]) | 0",
            "ints[buffer[0] + 1] ?? 0.5",
        ],
    ),
    expression(
        "anynan",
        &[
            "(a - a) / (b - b)",
            "a % (b & 1)",
            "Math.sqrt(a - b)",
            "Math.log(a - b)",
            "Math.fround(a / 0 * (b & 1))",
            "Math.max(a, (b & 1) / (b & 1))",
            "(a - b) ** 0.5",
        ],
    ),
    expression(
        "readback",
        &[
            "[store[0], store[1]]",
            "[Object.is(store[0], store[1]), store[1] === store[1]]",
            "[store.includes(NaN), store.indexOf(store[1]), members.has(store[1])]",
            "[store.at(0), store.at(1), new Set(store).size]",
            "[store, words, ints].map(list => typeof list[1] + list[1])",
            "new Uint8Array(Float64Array.from(store).buffer).join()",
        ],
    ),
    // Each but the last three cannot be negative.
    expression(
        "natural",
        &[
            "octets[a & 15]",
            "'abc'.charCodeAt(b & 1)",
            "(a + b) & 2147483647",
            "(a - b) >>> 1",
            "(a - b) & -2",
            "(a - b) >>> 32 | 0",
            "new Int8Array(octets.buffer)[a & 15]",
        ],
    ),
];
