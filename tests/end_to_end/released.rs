//! Files of each released format, which every later version must read.
//!
//! The files under `cases/released/` are never edited or blessed. `report.json` is what its
//! release wrote for `explain report.js --allow-natives-syntax --no-auto-optimize --format json`.

use serde_json::Value;
use tiderace::report::Report;

use crate::Sandbox;

const REPORT: &str = include_str!("../cases/released/0.1.0/report.json");

#[test]
fn a_released_report_is_read_whole() {
    let written = Report::from_json(REPORT).unwrap().to_json();
    let released: Value = serde_json::from_str(REPORT).unwrap();
    assert_keeps(
        &serde_json::from_str(&written).unwrap(),
        &released,
        "report",
    );
}

#[test]
fn a_released_report_can_be_compared() {
    let sandbox = Sandbox::new();
    sandbox.write("old.json", REPORT);
    sandbox.run("diff old.json old.json").ends(0, &[]);

    sandbox.write(
        "report.js",
        include_str!("../cases/released/0.1.0/report.js"),
    );
    let flags = "--allow-natives-syntax --no-auto-optimize --deny-inline area";
    sandbox
        .run(&format!(
            "explain report.js {flags} --format json -o new.json"
        ))
        .ends(0, &[]);
    for order in ["old.json new.json", "new.json old.json"] {
        sandbox
            .run(&format!("diff {order}"))
            .ends(1, &["area", "denied"]);
    }
}

#[test]
fn released_expectations_pass() {
    let folder = tiderace_tests::root().join("cases/released/0.1.0/expectations");
    Sandbox::new()
        .run_words(["test", folder.to_str().unwrap()])
        .ends(0, &["2 passed; 0 failed"]);
}

/// `current` has all that `released` has. Its objects may have more fields.
fn assert_keeps(current: &Value, released: &Value, path: &str) {
    match (current, released) {
        (Value::Object(current), Value::Object(released)) => {
            for (key, value) in released {
                let path = format!("{path}.{key}");
                assert!(current.contains_key(key), "{path} is lost");
                assert_keeps(&current[key], value, &path);
            }
        }
        (Value::Array(current), Value::Array(released)) => {
            assert_eq!(current.len(), released.len(), "the length of {path}");
            for (index, value) in released.iter().enumerate() {
                assert_keeps(&current[index], value, &format!("{path}[{index}]"));
            }
        }
        _ => assert_eq!(current, released, "{path}"),
    }
}
