//! The graphs of `f` in each program of `graphs/`, after the phases that its first line names.
//!
//! `INSTA_UPDATE=always cargo test --workspace` regenerates the listings.

use std::fs;

use crate::Sandbox;

#[test]
fn golden_graphs() {
    let folder = tiderace_tests::root().join("graphs");
    let scripts = tiderace_tests::scripts(&folder).unwrap();
    assert!(!scripts.is_empty());
    for script in scripts {
        let (name, source) = (
            script.file_stem().unwrap().to_str().unwrap(),
            fs::read_to_string(&script).unwrap(),
        );
        let text = listing(name, &source);
        insta::with_settings!({ snapshot_path => &folder, prepend_module_to_snapshot => false, omit_expression => true }, {
            insta::assert_snapshot!(name, text);
        });
    }
}

fn listing(name: &str, source: &str) -> String {
    let sandbox = Sandbox::new();
    let program = "--allow-natives-syntax --no-auto-optimize a.js";
    let interpreted = sandbox
        .write("a.js", source)
        .run(&format!("--no-jit {program}"));
    let phases = source
        .lines()
        .next()
        .and_then(|line| line.strip_prefix("// phases:"))
        .unwrap();
    let graphs = Vec::from_iter(phases.split_whitespace().map(|phase| {
        let outcome = sandbox.run(&format!(
            "dump --function f --phase {phase} -o graph --stats stats.json {program}"
        ));
        outcome.prints(&interpreted.stdout);
        assert_eq!(
            sandbox.json("stats.json")["deopts"],
            0,
            "{name} did not finish in compiled code"
        );
        sandbox.read("graph")
    }));
    let blocks = |graph: &String| graph.split_once('\n').unwrap().1.to_owned();
    assert!(
        graphs
            .windows(2)
            .all(|pair| blocks(&pair[0]) != blocks(&pair[1])),
        "a phase changes nothing in {name}"
    );
    format!(
        "{source}\n; prints {}\n{}",
        interpreted.stdout,
        graphs.join("\n")
    )
}
