//! The quick tier, and how functions move between the tiers.

use std::thread;
use std::time::Duration;

use tiderace::report::Reason;
use tiderace::{Engine, EngineBuilder, ErrorKind, Function, Result, Tier};

use crate::Sandbox;

/// `outer` calls `leaf` in a quarter of its runs, and is called `runs` times.
fn calling_outer(runs: u32) -> String {
    format!(
        "function leaf(x) {{ return x + 1 }}
function outer(x) {{ return x % 4 ? x : leaf(x) }}
function drive() {{ for (let i = 0; i < {runs}; i++) outer(i) }}
%NeverOptimizeFunction(drive); drive()"
    )
}

fn sandbox_calling_outer(runs: u32) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", calling_outer(runs));
    sandbox
}

fn quick_only() -> EngineBuilder {
    Engine::builder()
        .max_tier(Tier::Quick)
        .quick_threshold(5)
        .sync_compile(true)
}

#[test]
fn a_function_rises_no_higher_than_the_highest_tier() {
    let sandbox = sandbox_calling_outer(200_000);
    for (tier, is_quick, is_optimized) in [
        ("interpreter", false, false),
        ("quick", true, false),
        ("optimizing", true, true),
    ] {
        let flags = format!("--allow-natives-syntax --max-tier {tier} --stats stats.json");
        sandbox.run(&format!("a.js {flags}")).prints("");
        let stats = sandbox.json("stats.json");
        for total in ["quick_compiled", "quick_code_bytes", "quick_compile_ms"] {
            assert_eq!(stats[total] != 0.0, is_quick, "{total} up to {tier}");
        }
        assert_eq!(stats["compiled"] != 0, is_optimized, "up to {tier}");
    }
}

#[test]
fn quick_code_counts_every_call() -> Result<()> {
    let engine = &mut quick_only().allow_natives_syntax(true).build();
    engine.eval::<()>(calling_outer(40_000))?;
    let profile = engine.eval::<Function>("outer")?.profile(engine)?;
    assert!(engine.stats().calls_interpreted < 100);
    assert_eq!(profile.invocation_count, Some(40_000));
    assert_eq!(profile.sites[0].frequency, 0.25);
    Ok(())
}

#[test]
fn quick_code_is_entered_at_a_loop_and_left_at_a_failed_guard() -> Result<()> {
    let engine = &mut quick_only().build();
    let source = "(() => { let x = 1; for (let i = 0; i < 40; i++) x += x; return x })()";
    assert_eq!(engine.eval::<f64>(source)?, (1u64 << 40) as f64);
    let stats = engine.stats();
    assert!(stats.quick_osr > 0 && stats.quick_deopts > 0, "{stats:?}");
    assert_eq!((stats.compiled, stats.deopts), (0, 0));
    Ok(())
}

#[test]
fn a_long_loop_goes_on_from_quick_code_in_optimized_code() -> Result<()> {
    let engine = &mut Engine::new();
    let source = "(() => { let x = 0; for (let i = 0; i < 3e6; i++) x = x + 3 | 0; return x })()";
    assert_eq!(engine.eval::<i32>(source)?, 9_000_000);
    let stats = engine.stats();
    assert_eq!((stats.quick_osr, stats.osr), (1, 1));
    Ok(())
}

#[test]
fn a_stack_trace_is_the_same_in_quick_code() -> Result<()> {
    let source = "const tiny = o => o.x.y;
        function middle(o) { return [o].map(tiny) }
        function outer(o) { try { middle(o) } catch (error) { return error.stack } }
        let stack;
        for (let i = 0; i < 3000; i++) stack = outer(i % 3 == 2 ? {} : { x: {} });
        stack";
    let interpreted: String = Engine::builder().jit(false).build().eval(source)?;
    assert!(interpreted.contains("tiny") && interpreted.contains("outer"));

    let engine = &mut quick_only().build();
    assert_eq!(engine.eval::<String>(source)?, interpreted);
    assert!(engine.stats().quick_compiled >= 3);
    Ok(())
}

#[test]
fn quick_code_obeys_every_limit() {
    let check = || {
        for (source, kind) in [
            ("for (;;);", ErrorKind::Timeout),
            (
                "(function f(n) { if (n) { f(n - 1); f(n - 1) } })(99)",
                ErrorKind::Timeout,
            ),
            (
                "{ let list; for (;;) list = { list } }",
                ErrorKind::HeapLimit,
            ),
            ("(function f() { return f() + 1 })()", ErrorKind::Exception),
        ] {
            let mut builder = quick_only().max_heap(16 << 20);
            if kind == ErrorKind::Timeout {
                builder = builder.timeout(Duration::from_secs(1));
            }
            let mut engine = builder.build();
            assert_eq!(engine.eval::<()>(source).unwrap_err().kind(), kind);
            assert!(engine.stats().quick_compiled > 0, "{source}");
            assert_eq!(engine.eval::<i32>("1 + 1").unwrap(), 2);
        }
    };
    let small_thread = thread::Builder::new().stack_size(2 << 20);
    small_thread.spawn(check).unwrap().join().unwrap();
}

#[test]
fn the_trace_marks_quick_code() {
    sandbox_calling_outer(200_000)
        .run("a.js --allow-natives-syntax --trace-jit")
        .ends(0, &["[quick] compiled outer", "[jit] compiled outer"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_perf_map_marks_quick_code() {
    let line = "\"$0\" a.js --allow-natives-syntax --perf-map & wait
        cat /tmp/perf-$!.map && rm /tmp/perf-$!.map";
    sandbox_calling_outer(200_000)
        .shell(line)
        .ends(0, &["outer (a.js:2:1) (quick)\n", "outer (a.js:2:1)\n"]);
}

#[test]
fn a_dump_shows_the_counting_and_the_code_of_the_quick_tier() {
    let sandbox = sandbox_calling_outer(20_000);
    let dump = |flags: &str| {
        let common = "--allow-natives-syntax --function outer --tier quick";
        sandbox.run(&format!("dump a.js {common} {flags}"))
    };
    dump("").ends(0, &["CountInvocation", "CountCall"]);
    dump("--format html").ends(0, &["CountCall"]);
    dump("--format asm --target x86_64-unknown-linux-gnu").ends(0, &["%rsp"]);
    dump("--format asm --target aarch64-unknown-linux-gnu").ends(0, &["ldr"]);
    assert_eq!(dump("--format asm"), dump("--format asm"));
    dump("--quick-threshold 1000000").ends(2, &["`outer` got no quick code"]);
}

#[test]
fn a_short_program_is_decided_at_exit_from_all_its_counts() {
    let sandbox = sandbox_calling_outer(1200);
    let explain = "explain a.js --allow-natives-syntax";
    sandbox
        .run(&format!("{explain} --format json -o a.json --stats s.json"))
        .prints("");
    let compilation = &sandbox.json("a.json")["compilations"][0];
    assert_eq!(compilation["function"], "outer");
    assert_eq!(compilation["at_exit"], true);
    assert_eq!(compilation["sites"][0]["invocation_count"], 1200);
    assert_eq!(compilation["sites"][0]["frequency"], 0.25);
    assert_eq!(sandbox.json("s.json")["compiled"], 0);

    sandbox.run(explain).ends(0, &["decided at exit"]);
    sandbox
        .run("dump a.js --allow-natives-syntax --function outer --phase built")
        .ends(0, &["JSCall[3, 0.25]"]);
}

#[test]
fn nothing_is_decided_for_few_calls_or_without_the_optimizing_tier() {
    for (runs, flags, cause) in [
        (900, "", "often enough"),
        (1200, "--no-auto-optimize", "--no-auto-optimize"),
        (1200, "--max-tier quick", "--max-tier quick"),
    ] {
        sandbox_calling_outer(runs)
            .run(&format!("explain a.js --allow-natives-syntax {flags}"))
            .ends(0, &[cause]);
    }
}

#[test]
fn deciding_needs_an_engine_that_was_prepared_for_it() {
    let error = Engine::new().decide_now().unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Invalid);
}

#[test]
fn a_cold_call_that_becomes_hot_is_inlined_by_a_second_compilation() -> Result<()> {
    let engine = &mut Engine::builder().allow_natives_syntax(true).build();
    engine.eval::<()>(include_str!("../cases/counts/phase-change.js"))?;
    let report = engine.report();
    let reasons: Vec<Reason> = report
        .compilations
        .iter()
        .filter(|compilation| compilation.function == "work")
        .flat_map(|compilation| &compilation.sites)
        .filter(|site| site.callee.as_deref() == Some("add"))
        .map(|site| site.reason)
        .collect();
    assert_eq!(reasons.first(), Some(&Reason::TooCold));
    assert_eq!(reasons.last(), Some(&Reason::Small));
    Ok(())
}

#[test]
fn paths_that_appear_one_by_one_cause_few_exits_from_optimized_code() -> Result<()> {
    let cases: String = (0..200)
        .map(|case| format!("case {case}: return x + {case};"))
        .collect();
    let source = format!(
        "function pick(kind, x) {{ switch (kind) {{ {cases} }} }}
        let sum = 0;
        for (let i = 0; i < 2e6; i++) sum += pick(i % 50 ? 0 : i % (1 + (i / 1e4 | 0)), 1);
        sum"
    );
    let interpreted: f64 = Engine::builder().jit(false).build().eval(&*source)?;
    let engine = &mut Engine::new();
    assert_eq!(engine.eval::<f64>(source)?, interpreted);
    let stats = engine.stats();
    assert!(stats.compiled > 0 && stats.deopts < 200, "{stats:?}");
    Ok(())
}

#[test]
fn a_large_program_has_to_earn_its_callers_profiles() {
    // Each of the 100 helpers has two callers, which give it different shapes.
    let profiles = |mut engine: Engine, calls: u32| {
        let program = format!(
            "for (let n = 0; n < 100; n++) new Function(`
               const read = object => object.x, [a, b] = [{{ x: 1 }}, {{ y: 0, x: 2 }}];
               const both = () => read(a) + read(b);
               for (let i = 0; i < {calls}; i++) both();`)()"
        );
        engine.eval::<()>(program).unwrap();
        engine.stats().caller_profiles
    };
    let counting = || Engine::builder().max_tier(Tier::Quick).build();
    assert_eq!(profiles(counting(), 1000), 32);
    assert!((33..100).contains(&profiles(counting(), 10_000)));
    let on_request = Engine::builder().auto_optimize(false).build();
    assert_eq!(profiles(on_request, 1000), 200);
}

#[test]
fn a_constant_for_the_loop_of_a_callee_pays_for_inlining_it() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.js",
        "function total(list, factor) {
  let sum = 0;
  for (let i = 0; i < list.length; i++) sum += list[i] * factor + (list[i] >> 1) - (i & 3);
  return sum;
}
function caller(list, factor) {
  let sum = total(list, 3) + total(list, factor);
  for (let i = 0; i < list.length; i++) sum += i;
  return sum;
}
const list = Array(500).fill(1);
for (let i = 0; i < 100; i++) caller(list, 3);",
    );
    sandbox
        .run("explain --sync-compile --function caller a.js")
        .ends(
            0,
            &[
                "inlined total at a.js:7:13  [hot",
                "not inlined total at a.js:7:30  [too-cold",
            ],
        );
}
