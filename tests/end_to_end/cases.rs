//! Every `NAME.js` under `cases/` that has a `NAME.out` prints it, in each of five modes.
//!
//! Those under `leaks/` and `limits/` have flags of their own, and `bounded` runs them.

use std::fs;
use std::path::Path;

use crate::Sandbox;

#[test]
fn by_default() {
    check("");
}

#[test]
fn interpreted() {
    check("--no-jit");
}

#[test]
fn compiled_eagerly() {
    check("--jit-threshold 1 --sync-compile");
}

#[test]
fn with_guards_failing() {
    check("--stress-deopt 997");
}

#[test]
fn with_frequent_collections() {
    check("--stress-gc 1009");
}

#[test]
fn no_pass_is_needed_for_the_right_result() {
    let script = tiderace_tests::root().join("cases/programs/interpreter.js");
    let expected = fs::read_to_string(script.with_extension("out")).unwrap();
    for pass in tiderace::EngineBuilder::passes() {
        Sandbox::new()
            .run_words([script.to_str().unwrap(), "--disable-pass", pass])
            .prints(&expected);
    }
}

fn check(flags: &str) {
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
        let must_compile = is_about_jit && flags != "--no-jit";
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
        } else if sandbox.json("stats.json")["bailouts"] != 0 {
            failures.push(format!("{name} had a compilation refused"));
        } else if must_compile && sandbox.json("stats.json")["compiled"] == 0 {
            failures.push(format!("{name} was never compiled"));
        }
    }
    assert!(
        failures.is_empty(),
        "with the flags `{flags}`:\n{}",
        failures.join("\n")
    );
}
