//! A quick run of each target of the fuzzer.

use std::process::Command;

#[test]
fn json() {
    fuzz("json", 3000);
}

#[test]
fn dates() {
    fuzz("dates", 3000);
}

#[test]
fn numbers() {
    fuzz("numbers", 1000);
}

#[test]
fn regexp() {
    fuzz("regexp", 2000);
}

#[test]
fn reports() {
    fuzz("reports", 500);
}

#[test]
fn expectations() {
    fuzz("expectations", 500);
}

#[test]
fn nesting() {
    fuzz("nesting", 40);
}

fn fuzz(target: &str, count: u32) {
    let arguments = ["--target", target, "--count", &count.to_string()];
    let output = Command::new(env!("CARGO_BIN_EXE_fuzz"))
        .args(arguments)
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success(),
        "{report}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    // Inputs that are all valid, or all invalid, would try only half of a reader.
    for outcome in [" accepted", " refused"] {
        let figure = report
            .split([':', ','])
            .find_map(|part| part.strip_suffix(outcome))
            .unwrap();
        assert!(
            figure.trim().parse::<u32>().unwrap() >= count / 10,
            "too few{outcome}:\n{report}"
        );
    }
}
