//! Hostile programs end soon after their limit, with a message and no signal, in 2 GiB of address
//! space.
//!
//! Time is capped in CPU seconds, which a loaded machine does not stretch. Each program also runs
//! through the library, on a small thread.

mod stacks;

use std::thread;

use tiderace::{Engine, ErrorKind};

use crate::{Outcome, Sandbox, small_thread};

fn run(flags: &str, cpu_seconds: u32, source: &str) -> Outcome {
    let line = format!("ulimit -v 2097152; ulimit -t {cpu_seconds}; exec \"$0\" {flags} a.js");
    Sandbox::new().write("a.js", source).shell(&line)
}

macro_rules! programs {
    ($($flags:literal, $seconds:literal => $code:literal, $message:literal { $($name:ident: $source:expr,)* })*) => {$($(
        #[test]
        fn $name() {
            for outcome in [run($flags, $seconds, &$source), small_thread::run($flags, &$source)] {
                assert_eq!(outcome.ends($code, &[$message]).stdout, "");
            }
        }
    )*)*};
}

programs! {
    "--timeout 1s", 2 => 3, "time limit" {
        endless_loop_around_finally: "for (;;) try { for (;;); } catch { print('caught') } finally { print('ran') }",
        catastrophic_regexp: r"/^(a*)*\1b$/.test('a'.repeat(200) + 'cb')",
        endless_microtasks: "(function again() { Promise.resolve().then(again) })()",
        index_of_on_a_vast_length: "Array.prototype.indexOf.call({ length: 2 ** 53 - 1 }, 1)",
        sort_of_long_strings: "const text = 'a'.repeat(1e6); for (const list = Array(1e6).fill(text); ; ) list.sort()",
        search_among_long_strings: "const text = 'a'.repeat(1e6); Array(1e6).fill(text).indexOf(text.slice(1) + 'b')",
        collation_of_long_strings: "for (const text = 'é'.repeat(2e7); ; ) text.localeCompare(text)",
        decoding_of_long_strings: "for (const text = '00'.repeat(1e8); ; ) Uint8Array.fromHex(text)",
        endless_bigint_arithmetic: "const x = 3n ** 300000n; for (;;) (x * x / (x + 1n)).toString()",
        endless_recursion_that_catches: "(function f() { try { f() } finally { f() } })()",
    }
    "--max-heap 64M", 5 => 3, "heap limit" {
        endless_objects: "let list; for (;;) try { list = { list } } catch { print('caught') }",
        endless_map_entries: "const map = new Map(); for (let i = 0; ; i++) map.set(i, i)",
        endless_array: "const list = []; for (;;) list.push(1.5)",
        doubling_flat_string: "let text = 'ab'; for (;;) (text += text).toUpperCase()",
        long_join: "Array(2 ** 32 - 1).join('€'.repeat(1000))",
        expanding_normalization: r"'\ufdfa'.repeat(1e7).normalize('NFKD')",
        multiplying_microtasks: "(function twice() { queueMicrotask(twice); queueMicrotask(twice) })()",
        vast_eval: "eval('1;'.repeat(2e7))",
        large_typed_array: "new Uint8Array(2 ** 30)",
    }
    "", 2 => 1, "RangeError" {
        doubling_string: "let text = 'ab'; for (;;) text += text",
        vast_typed_array: "new Uint8Array(2 ** 32)",
    }
    "", 2 => 1, "RangeError: Maximum call stack size exceeded" {
        recursion: "(function f() { return f() + 1 })()",
        recursion_through_generators: "(function* g() { yield* g() })().next()",
        recursion_through_map: "(function f() { return [1].map(f) })()",
        deeply_nested_json: "JSON.stringify(JSON.parse('['.repeat(500000) + ']'.repeat(500000)))",
    }
    "", 2 => 1, "nested" {
        deeply_nested_brackets: "[".repeat(200_000) + &"]".repeat(200_000),
        deeply_nested_arrows: "a=>".repeat(200_000) + "a",
        deeply_nested_assignments: "(a=".repeat(20_000) + "1" + &")".repeat(20_000),
    }
}

/// Whether it reaches the largest BigInt before its time is up depends on the machine.
#[test]
fn squaring_bigint() {
    let flags = "--timeout 1s --max-heap 128M";
    let source = "let x = 3n; for (;;) x *= x";
    for outcome in [run(flags, 2, source), small_thread::run(flags, source)] {
        let (code, message) = if outcome.code == Some(3) {
            (3, "time limit")
        } else {
            (1, "RangeError")
        };
        outcome.ends(code, &[message]);
    }
}

#[test]
fn recursion_in_built_ins_is_catchable_on_a_small_thread() {
    let programs = [
        "let a = []; for (let i = 0; i < 1e5; i++) a = [a]; JSON.stringify(a)",
        "let a = []; for (let i = 0; i < 1e5; i++) a = [a]; a.flat(Infinity)",
        "let a = []; for (let i = 0; i < 1e5; i++) a = [a]; String(a)",
        "let p = {}; for (let i = 0; i < 1e5; i++) p = new Proxy(p, {}); p.x",
        "let f = () => f(); for (let i = 0; i < 1e3; i++) f = f.bind(); f()",
        "const o = { get x() { return this.x } }; o.x",
        "function* g() { yield* g() } g().next()",
        "(function f() { eval('f()') })()",
    ];
    let check = move || {
        for (program, threshold) in programs
            .into_iter()
            .flat_map(|program| [(program, 1), (program, 1000)])
        {
            let mut engine = Engine::builder()
                .jit_threshold(threshold)
                .sync_compile(true)
                .build();
            let name = engine.eval::<String>(format!(
                "try {{ {program}; 'none' }} catch (error) {{ error.name }}"
            ));
            assert_eq!(name.unwrap(), "RangeError", "{program}");
        }
    };
    thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

#[test]
fn the_stack_limit_is_obeyed() {
    let program = "let n = 0; const o = { toString: () => (n++, [o].join()) }; try { o.toString() } catch {} n";
    let depth = |bytes| {
        Engine::builder()
            .max_stack(bytes)
            .build()
            .eval::<u32>(program)
            .unwrap()
    };
    let (shallow, deep) = (depth(64 << 10), depth(1 << 20));
    assert!(shallow > 0 && deep > 8 * shallow, "{shallow} and {deep}");
}

#[test]
fn an_engine_is_usable_after_each_limit() {
    let mut engine = Engine::builder().max_heap(32 << 20).build();
    engine.eval::<()>("var kept = { answer: 42 }").unwrap();
    for _ in 0..3 {
        let error = engine
            .eval::<()>("(() => { let list; for (;;) list = { list } })()")
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::HeapLimit);
        assert_eq!(
            engine
                .eval::<i32>("Array.from({ length: 1e5 }, () => ({ ...kept })).pop().answer")
                .unwrap(),
            42
        );

        engine
            .eval::<()>("(function again() { Promise.resolve().then(again) })()")
            .unwrap();
        engine.set_timeout(Some(std::time::Duration::from_millis(20)));
        assert_eq!(engine.run_jobs().unwrap_err().kind(), ErrorKind::Timeout);
        engine.set_timeout(None);
        engine.run_jobs().unwrap();
    }
}
