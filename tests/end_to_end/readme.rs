//! The README's sample output is what its first command prints.

use std::fs;
use std::process::Command;

use crate::TIDERACE;

#[test]
fn the_sample_is_what_the_command_prints_first() {
    let checkout = tiderace_tests::root().join("..");
    let readme = fs::read_to_string(checkout.join("README.md")).unwrap();
    let arguments = between(&readme, "cargo run --bin tiderace -- ", "#");
    let sample = between(&readme, "```text\n", "```");

    let output = Command::new(TIDERACE)
        .args(arguments.split_whitespace())
        .current_dir(checkout)
        .env_remove("CLICOLOR_FORCE")
        .output()
        .unwrap();
    assert!(output.status.success());
    let printed = String::from_utf8(output.stdout).unwrap();

    // An empty line ends the first compilation, and `…` stands for the lines that are left out.
    let (first_compilation, _) = printed.split_once("\n\n").unwrap();
    let (start, end) = sample.trim_end().split_once("…\n").unwrap();
    assert!(first_compilation.starts_with(start), "\n{printed}");
    assert!(first_compilation.ends_with(end), "\n{printed}");
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    let (_, rest) = text.split_once(start).unwrap();
    let (inside, _) = rest.split_once(end).unwrap();
    inside
}
