//! Every `NAME.js` under `cases/` that has a `NAME.out` prints it, in each mode below.
//!
//! Those under `leaks/` and `limits/` have flags of their own, and `bounded` runs them.

use std::fs;
use std::path::Path;

use crate::Sandbox;

/// The totals that must not be zero, for the cases that are about the JIT.
const QUICK: &str = "quick_compiled";
const OPTIMIZED: &str = "compiled";

#[test]
fn by_default() {
    check("", &[QUICK]);
}

#[test]
fn interpreted() {
    check("--no-jit", &[]);
}

#[test]
fn optimized_eagerly() {
    check("--jit-threshold 1 --sync-compile", &[OPTIMIZED]);
}

#[test]
fn in_eager_quick_code() {
    check("--max-tier quick --quick-threshold 1", &[QUICK]);
}

#[test]
fn in_speculating_quick_code() {
    check("--max-tier quick --quick-threshold 10", &[QUICK]);
}

#[test]
fn in_both_tiers() {
    check(
        "--quick-threshold 20 --jit-threshold 1000",
        &[QUICK, OPTIMIZED],
    );
}

#[test]
fn with_guards_failing() {
    check(
        "--jit-threshold 1000 --stress-deopt 997",
        &[QUICK, OPTIMIZED],
    );
}

#[test]
fn with_frequent_collections() {
    check("--jit-threshold 1000 --stress-gc 1009", &[QUICK, OPTIMIZED]);
}

#[test]
fn no_pass_is_needed_for_the_right_result() {
    let script = tiderace_tests::root().join("cases/programs/interpreter.js");
    let expected = fs::read_to_string(script.with_extension("out")).unwrap();
    for pass in tiderace::EngineBuilder::passes() {
        Sandbox::new()
            .run_words([
                script.to_str().unwrap(),
                "--jit-threshold",
                "1000",
                "--disable-pass",
                pass,
            ])
            .prints(&expected);
    }
}

fn check(flags: &str, compiled: &[&str]) {
    let (sandbox, mut failures) = (Sandbox::new(), Vec::new());
    let scripts = tiderace_tests::scripts(&tiderace_tests::root().join("cases")).unwrap();
    let is_bounded = |script: &Path| {
        ["leaks", "limits"]
            .iter()
            .any(|name| script.parent().unwrap().ends_with(name))
    };
    let cases: Vec<_> = scripts
        .iter()
        .filter(|script| script.with_extension("out").exists() && !is_bounded(script))
        .collect();
    assert!(!cases.is_empty());
    for script in cases {
        let (name, expected) = (
            script.to_str().unwrap(),
            fs::read_to_string(script.with_extension("out")).unwrap(),
        );
        let words = ["--timeout", "5m", "--stats", "stats.json", name];
        let outcome = sandbox.run_words(flags.split_whitespace().chain(words));
        let is_about_jit = ["compiler", "core", "modern", "programs"]
            .iter()
            .any(|folder| script.parent().unwrap().ends_with(folder));
        let is_zero = |total: &&str| sandbox.json("stats.json")[total] == 0;
        if outcome.code != Some(0) {
            failures.push(format!(
                "{name} ended with {:?}:\n{}",
                outcome.code, outcome.stderr
            ));
        } else if outcome.stdout != expected {
            let difference = expected
                .lines()
                .zip(outcome.stdout.lines())
                .find(|(expected, actual)| expected != actual);
            failures.push(format!(
                "{name} printed something else; expected and actual: {difference:?}"
            ));
        } else if !["bailouts", "quick_bailouts"].iter().all(is_zero) {
            failures.push(format!("{name} had a compilation refused"));
        } else if is_about_jit && compiled.iter().any(is_zero) {
            failures.push(format!("{name} was never compiled"));
        }
    }
    assert!(
        failures.is_empty(),
        "with the flags `{flags}`:\n{}",
        failures.join("\n")
    );
}
