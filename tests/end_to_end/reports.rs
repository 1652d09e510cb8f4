//! `tiderace explain`, and the library calls under it.

use std::{fs, thread};

use serde_json::json;
use tiderace::report::Reason;
use tiderace::{Engine, ErrorKind, Function, Result};

use crate::Sandbox;

const NESTED: &str = include_str!("../cases/inlining/nested-frequencies.js");
const ON_REQUEST: &str = "--allow-natives-syntax --no-auto-optimize";

fn nested() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", NESTED);
    sandbox
}

#[test]
fn the_json_has_the_documented_fields() {
    let sandbox = nested();
    let outcome = sandbox.run(&format!(
        "explain a.js -e print('noise') {ON_REQUEST} --format json"
    ));
    assert_eq!(
        (outcome.code, outcome.stderr.as_str()),
        (Some(0), "noise\n")
    );
    let mut report: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
    let leaf = report["compilations"][0]["sites"].take()[1].take();
    let root = json!({"function": "outer", "file": "a.js", "line": 15, "column": 1, "osr": false, "number": 1, "sites": null});
    assert_eq!(
        report,
        json!({"version": 1, "compilations": [root], "deoptimizations": [], "bailouts": [], "forgotten": 0})
    );
    let expected = json!({
        "kind": "call", "path": ["outer", "middle"], "callee": "leaf", "file": "a.js", "line": 10, "column": 12,
        "call_count": 600, "invocation_count": 200, "caller_frequency": 10.0, "frequency": 30.0,
        "size": 4, "inlined": true, "reason": "small", "detail": "size 4 <= 10", "flag": null,
        "share": 1.0, "profile_owner": null, "calls": 630, "calls_in_code": 30, "text": "leaf(x+i)",
    });
    assert_eq!(leaf, expected);
}

#[test]
fn the_text_names_shares_and_the_owners_of_profiles() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "helper.js",
        include_str!("../cases/context/shared-helper.js"),
    );
    sandbox.write(
        "skewed.js",
        include_str!("../cases/context/skewed-targets.js"),
    );
    let explain = |words: &str| sandbox.run(&format!("explain {words} {ON_REQUEST}"));
    explain("helper.js --function seldom").ends(0, &["frequency 1 =", "in the profile for seldom"]);
    explain("helper.js --function seldom --no-caller-profiles")
        .ends(0, &["2000 calls / 102000 runs"]);
    explain("skewed.js").ends(0, &["75% of the site", "5% of the site"]);
}

#[test]
fn the_text_gives_products_limits_and_flags() {
    let sandbox = nested();
    let explain = |flags: &str| sandbox.run(&format!("explain a.js {ON_REQUEST} {flags}"));
    let product = "frequency 30 = 600 calls / 200 runs × 10";
    assert!(
        !explain("")
            .ends(
                0,
                &["inlined leaf at a.js:10:12", "sum += leaf(x + i);", product]
            )
            .stdout
            .contains('\x1b')
    );
    explain("--max-inline-depth 1").ends(
        0,
        &[
            "not inlined leaf",
            "too-deep",
            "--max-inline-depth",
            "Hottest calls not inlined",
        ],
    );
    explain("--max-inlines 1").ends(0, &["over-budget", "Where the budget of outer went"]);
    assert!(
        !explain("--site a.js:18")
            .ends(0, &["inlined middle"])
            .stdout
            .contains("leaf")
    );
    explain("--site a.js:1").ends(2, &["matches no call site"]);
    explain("--function leaf").ends(2, &["only inlined, into outer"]);
    explain("-e outer=()=>middle('x');%OptimizeFunctionOnNextCall(leaf);leaf(1);leaf('x')")
        .ends(0, &["Deoptimizations", "a.js:4:"]);
    explain("-e print('noise') -o report.txt").prints("noise\n");
    assert!(
        sandbox
            .read("report.txt")
            .starts_with("outer (a.js:15:1): 2 of 2 sites inlined\n")
    );
}

#[test]
fn an_empty_report_says_why() {
    Sandbox::new()
        .run("explain -e 1")
        .ends(0, &["Nothing was compiled", "--jit-threshold"]);
    Sandbox::new()
        .run("explain -e 1 --no-jit")
        .ends(0, &["Nothing was compiled: --no-jit"]);
}

#[test]
fn a_large_program_gets_a_summary() {
    let sandbox = Sandbox::new();
    let calls = "leaf();".repeat(100);
    sandbox.write(
        "a.js",
        format!("function leaf() {{}} function f() {{ {calls} }} f(); %OptimizeFunctionOnNextCall(f); f()"),
    );
    let summary = sandbox.run(&format!("explain a.js {ON_REQUEST}"));
    assert!(
        summary
            .ends(0, &["100 of 100 sites inlined", "--function NAME"])
            .stdout
            .lines()
            .count()
            < 20
    );
    assert_eq!(
        sandbox
            .run(&format!("explain a.js {ON_REQUEST} --all"))
            .stdout
            .matches("inlined leaf")
            .count(),
        100
    );
}

/// The runs compete for the cores, so the compile thread is early in some and late in others.
#[test]
fn default_runs_give_equal_bytes() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.js",
        fs::read(tiderace_tests::root().join("cases/programs/interpreter.js")).unwrap(),
    );
    let explain = || sandbox.run("explain a.js --format json");
    let outcomes: Vec<_> = thread::scope(|scope| {
        let runs: Vec<_> = (0..10).map(|_| scope.spawn(explain)).collect();
        runs.into_iter().map(|run| run.join().unwrap()).collect()
    });
    outcomes[0].ends(
        0,
        &[r#""inlined": true"#, r#""inlined": false"#, r#""root": "#],
    );
    assert!(outcomes[0].stdout.matches(r#""osr": "#).count() >= 5);
    assert!(outcomes.iter().all(|outcome| *outcome == outcomes[0]));
}

#[test]
fn the_trace_names_compilations_and_deoptimizations() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.js",
        "function f(x) {\n  return x + 1;\n}\nf(1); %OptimizeFunctionOnNextCall(f); f(2); f('a')",
    );
    let outcome = sandbox.run(&format!("a.js {ON_REQUEST} --trace-jit --stats stats.json"));
    assert_eq!(
        outcome
            .ends(0, &["a.js:1:1", "a.js:2:"])
            .stderr
            .lines()
            .count(),
        2
    );
    let stats = sandbox.json("stats.json");
    assert_eq!(
        [&stats["compiled"], &stats["deopts"], &stats["bailouts"]],
        [1, 1, 0]
    );
}

#[test]
fn the_library_compiles_on_request() -> Result<()> {
    let source = "function leaf(x) { return x + 1 } x => x < 0 ? print(x) : leaf(leaf(x))";
    let engine = &mut Engine::builder().auto_optimize(false).build();
    let function: Function = engine.eval(source)?;
    (0..4).try_for_each(|x| function.call::<()>(engine, (x,)))?;
    let frequencies: Vec<f32> = function
        .profile(engine)?
        .sites
        .iter()
        .map(|site| site.frequency)
        .collect();
    assert_eq!(frequencies, [0.0, 1.0, 1.0]);
    let reasons: Vec<Reason> = function
        .compile(engine)?
        .sites
        .iter()
        .map(|site| site.reason)
        .collect();
    assert_eq!(reasons, [Reason::NeverCalled, Reason::Small, Reason::Small]);
    let interpreted = engine.stats().calls_interpreted;
    assert_eq!(function.call::<i32>(engine, (5,))?, 7);
    assert_eq!(
        (engine.stats().calls_interpreted, engine.stats().inlined),
        (interpreted, 2)
    );
    assert_eq!(
        engine
            .eval::<Function>("print")?
            .compile(engine)
            .unwrap_err()
            .kind(),
        ErrorKind::Invalid
    );

    let engine = &mut Engine::builder().jit(false).build();
    assert_eq!(
        engine
            .eval::<Function>(source)?
            .compile(engine)
            .unwrap_err()
            .kind(),
        ErrorKind::NotCompiled
    );
    Ok(())
}

#[test]
fn an_advisors_panic_leaves_the_decision_to_the_heuristic() -> Result<()> {
    let engine = &mut Engine::builder()
        .inline_advisor(|_| panic!("no advice"))
        .build();
    let function: Function =
        engine.eval("function leaf() {} function outer() { leaf() } outer(); outer")?;
    assert_eq!(function.compile(engine)?.sites[0].reason, Reason::Small);
    Ok(())
}

#[cfg(target_os = "linux")]
#[test]
fn the_perf_map_names_compiled_functions() {
    let line = format!(
        "\"$0\" a.js {ON_REQUEST} --perf-map & wait; cat /tmp/perf-$!.map && rm /tmp/perf-$!.map"
    );
    nested().shell(&line).ends(0, &["outer (a.js:15:1)"]);
}

#[cfg(target_os = "linux")]
#[test]
fn the_perf_map_gives_each_address_one_name() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.js",
        "for (let i = 0; i < 40; i++) {
        const f = Function('return ' + i);
        f();
        %OptimizeFunctionOnNextCall(f);
        f();
    }",
    );
    let line = format!(
        "\"$0\" a.js {ON_REQUEST} --stress-gc 10 --perf-map & wait
        cut -d ' ' -f 1 /tmp/perf-$!.map | sort -u | grep -c . && rm /tmp/perf-$!.map"
    );
    sandbox.shell(&line).prints("40\n");
}

#[test]
fn the_log_forgets_a_functions_oldest_compilations() -> Result<()> {
    let engine = &mut Engine::new();
    let (once, often): (Function, Function) = (
        engine.eval("function once() {} once")?,
        engine.eval("() => {}")?,
    );
    once.compile(engine)?;
    (0..70).try_for_each(|_| often.compile(engine).map(drop))?;
    let report = engine.report();
    assert_eq!(
        (
            report.compilations[0].function.as_str(),
            report.compilations.len(),
            report.forgotten
        ),
        ("once", 65, 6)
    );
    Ok(())
}
