//! `tiderace profile`, and the library call under it. No test here bounds a time or a ratio
//! tightly, since the machine may be busy.

use serde_json::Value;
use tiderace::{Engine, ErrorKind};

use crate::Sandbox;

const PROGRAM: &str = "
function heavy(x) { for (let i = 0; i < 300; i++) x = (x * 31 + i) | 0; return x; }
function light(x) { for (let i = 0; i < 10; i++) x = (x * 17 + i) | 0; return x; }
function both(x) { return light(heavy(x)); }
function litter(n) { return JSON.stringify(Array.from({ length: 2000 }, () => ({ n }))).length; }
function run(work) { const end = Date.now() + 400; for (let x = 1; Date.now() < end; ) for (let i = 0; i < 20; i++) x = work(x); }
both(1); %OptimizeFunctionOnNextCall(both);
run(both); run(litter); print('done');
";

fn profile(flags: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", PROGRAM);
    sandbox
        .run(&format!(
            "profile a.js --allow-natives-syntax -o out {flags}"
        ))
        .prints("done\n");
    sandbox
}

fn function<'a>(profile: &'a Value, name: &str) -> &'a Value {
    let functions = profile["functions"].as_array().unwrap();
    functions
        .iter()
        .find(|it| it["function"] == name)
        .unwrap_or_else(|| panic!("no {name} in {profile}"))
}

#[test]
fn time_goes_to_inlined_functions_and_built_ins() {
    let profile = profile("--format json").json("out");
    let share = |name, field: &str| function(&profile, name)[field].as_f64().unwrap();
    assert_eq!(profile["version"], 1);
    assert_eq!(
        (
            &function(&profile, "heavy")["file"],
            &function(&profile, "heavy")["line"]
        ),
        (&"a.js".into(), &2.into())
    );
    assert!(share("heavy", "inlined_share") > share("heavy", "self_share") / 2.0);
    assert!(share("heavy", "self_share") > share("both", "self_share"));
    assert!(share("both", "total_share") >= share("heavy", "self_share"));
    assert_eq!(function(&profile, "stringify")["kind"], "builtin");

    let shares = profile["functions"]
        .as_array()
        .unwrap()
        .iter()
        .map(|it| it["self_share"].as_f64().unwrap());
    assert!((shares.sum::<f64>() - 1.0).abs() < 1e-9);
}

#[test]
fn time_goes_to_the_collector() {
    // Without stress it runs too little to be sure of a sample.
    let profile = profile("--format json --stress-gc 1009").json("out");
    assert_eq!(
        function(&profile, "(garbage collector)")["kind"],
        "collector"
    );
}

#[test]
fn each_tier_is_sampled() {
    for tier in ["interpreter", "quick"] {
        let profile = profile(&format!("--format json --max-tier {tier}")).json("out");
        let heavy = function(&profile, "heavy");
        assert!(
            heavy["tiers"][tier].as_f64().unwrap() > heavy["self_share"].as_f64().unwrap() / 2.0,
            "{heavy}"
        );
    }
}

#[test]
fn the_text_says_what_holds_a_function_back() {
    let text = profile("--deny-inline heavy --deny-inline both --inline-budget 0").read("out");
    assert!(
        text.contains("optimized code") && text.contains("heavy (a.js:2:1)"),
        "{text}"
    );

    let json = profile("--deny-inline heavy --format json").json("out");
    assert_eq!(
        function(&json, "both")["refused_calls"][0]["reason"],
        "denied"
    );
}

#[test]
fn a_cpuprofile_is_a_tree_whose_hits_are_its_samples() {
    let profile = profile("--format cpuprofile").json("out");
    let list = |name: &str| profile[name].as_array().unwrap();
    let nodes = list("nodes");
    assert_eq!(nodes[0]["callFrame"]["functionName"], "(root)");
    assert_eq!(list("samples").len(), list("timeDeltas").len());

    let mut children = Vec::from_iter(
        nodes
            .iter()
            .flat_map(|node| node["children"].as_array().unwrap()),
    );
    children.sort_by_key(|id| id.as_u64());
    assert_eq!(
        children,
        Vec::from_iter(nodes[1..].iter().map(|node| &node["id"]))
    );
    for node in nodes {
        assert_eq!(
            node["hitCount"],
            list("samples")
                .iter()
                .filter(|&id| *id == node["id"])
                .count()
        );
    }
    let heavy = nodes
        .iter()
        .find(|node| node["callFrame"]["functionName"] == "heavy")
        .unwrap();
    assert_eq!(heavy["callFrame"]["lineNumber"], 1);
}

/// A sample may stop the program in a prologue, at a return or in a trampoline. Short calls of all
/// kinds make those likely.
#[test]
fn a_sample_has_every_caller_wherever_it_stops() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.js",
        "const sizes = new Map([[1, 2]]);
        function tiny(x) { return x + 1; }
        function helped(x) { return sizes.size + Math.sin(x) + [x].length; }
        function inner(x) { return tiny(x) + helped(x) + Reflect.apply(tiny, null, [x]); }
        function outer(x) { return inner(x) + 1; }
        function run() { const end = Date.now() + 400; while (Date.now() < end) for (let i = 0; i < 999; i++) outer(i); }
        run();",
    );
    let callers = [
        ("tiny", "inner"),
        ("helped", "inner"),
        ("inner", "outer"),
        ("outer", "run"),
    ];
    for flags in ["--max-tier quick", "--inline-policy none"] {
        let command = format!("profile a.js --format cpuprofile -o out {flags}");
        sandbox.run(&command).prints("");
        let profile = sandbox.json("out");
        let nodes = profile["nodes"].as_array().unwrap();
        let name_of = |node: &'_ Value| {
            node["callFrame"]["functionName"]
                .as_str()
                .unwrap()
                .to_owned()
        };
        let parent_of = |node: &Value| {
            let has_it = |other: &&Value| {
                let children = other["children"].as_array();
                children.is_some_and(|children| children.contains(&node["id"]))
            };
            nodes.iter().find(has_it).unwrap()
        };

        assert!(nodes.iter().any(|node| name_of(node) == "inner"));
        for (callee, caller) in callers {
            for node in nodes.iter().filter(|node| name_of(node) == callee) {
                let mut parent = parent_of(node);
                if name_of(parent) == "apply" {
                    parent = parent_of(parent);
                }
                assert_eq!(name_of(parent), caller, "{flags}: the caller of {callee}");
            }
        }
    }
}

#[test]
fn a_program_that_fails_or_ends_at_once_has_its_profile() {
    Sandbox::new()
        .run("profile -e for(;;); --timeout 200ms")
        .ends(3, &["<script>"]);
    Sandbox::new()
        .run("profile -e throw(1) --format json")
        .ends(1, &[r#""functions""#]);
    Sandbox::new()
        .run("profile -e (function/**/f(){f()})()")
        .ends(1, &["RangeError", "sample"]);
}

#[test]
fn sampling_survives_collections_and_exits() {
    let sandbox = Sandbox::new();
    sandbox.write("a.js", include_str!("../cases/programs/interpreter.js"));
    let flags = "--stress-gc 1009 --stress-deopt 997 --jit-threshold 1000";
    sandbox
        .run(&format!("profile a.js {flags} -o out"))
        .prints(include_str!("../cases/programs/interpreter.out"));
}

#[test]
fn the_library_needs_an_engine_that_diagnoses() {
    assert_eq!(
        Engine::new().sample(|_| ()).unwrap_err().kind(),
        ErrorKind::Invalid
    );
    let mut engine = Engine::builder().diagnose(true).build();
    let (nested, _) = engine.sample(|cx| cx.sample(|_| ()).map(drop)).unwrap();
    assert!(nested.unwrap_err().message().contains("sampled already"));
}
