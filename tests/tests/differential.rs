//! A quick run of the differential tester, and its shrinking.

use std::convert::Infallible;
use std::process::Command;

use tiderace::report::{Reason, Site};
use tiderace::{Engine, ErrorKind};
use tiderace_runtime::library::Builtin;
use tiderace_tests::generator;

#[test]
fn the_tiers_agree_on_generated_programs() {
    let output = Command::new(env!("CARGO_BIN_EXE_differential"))
        .args(["--count", "66"])
        .output()
        .unwrap();
    let report = String::from_utf8(output.stdout).unwrap();
    assert!(
        output.status.success(),
        "{report}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    for (what, least) in [
        ("compiled", 85.0),
        ("entered at a loop", 60.0),
        ("had quick code", 40.0),
        ("had optimized code", 75.0),
        ("inlined", 75.0),
        ("deoptimized", 75.0),
    ] {
        let share = report
            .lines()
            .find_map(|line| line.strip_prefix(what))
            .unwrap();
        assert!(
            share.trim_matches([':', ' ', '%']).parse::<f64>().unwrap() >= least,
            "too few {what}:\n{report}"
        );
    }
}

/// Otherwise its rules would test only the interpreter's definition against itself.
#[test]
fn each_known_builtin_is_inlined_in_its_kernel() {
    for &builtin in Builtin::ALL {
        let program = generator::kernel_calling(builtin);
        let mut engine = Engine::builder()
            .jit_threshold(6)
            .sync_compile(true)
            .allow_natives_syntax(true)
            .build();
        engine.eval::<()>(program.as_str()).unwrap();
        let report = engine.report();
        let name = tiderace_builtins::name_of(builtin);
        let mut sites = report
            .compilations
            .iter()
            .flat_map(|compilation| &compilation.sites);
        let is_inlined =
            sites.any(|site| site.callee.as_deref() == Some(name) && is_expanded(site));
        assert!(is_inlined, "{builtin:?} is not inlined in:\n{program}");
    }
}

fn is_expanded(site: &Site) -> bool {
    let faster_ways = ["called directly", "done without a call"];
    site.reason == Reason::Builtin || faster_ways.contains(&site.detail.as_str())
}

#[test]
fn a_seed_always_gives_the_same_program() {
    let [first, again, other] = [7, 7, 8].map(|seed| generator::program(seed).to_string());
    assert_eq!(first, again);
    assert_ne!(first, other);
}

#[test]
fn shrinking_keeps_only_what_the_symptom_needs() {
    let has_symptom = |program: &str| {
        let mut engine = Engine::builder()
            .jit(false)
            .allow_natives_syntax(true)
            .output(std::io::sink())
            .build();
        program.contains("Math.")
            && !engine
                .eval::<()>(program)
                .is_err_and(|error| error.kind() == ErrorKind::Syntax)
    };
    let mut program = (0..)
        .map(generator::program)
        .find(|program| has_symptom(&program.to_string()))
        .unwrap();
    let Ok(()) =
        program.shrink(|candidate| Ok::<_, Infallible>(has_symptom(&candidate.to_string())));
    let text = program.to_string();
    assert!(has_symptom(&text) && text.len() < 200, "{text}");
}
