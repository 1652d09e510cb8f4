//! How a file is encoded changes no result and no position.

use crate::Sandbox;

/// Each spelling of a text whose first line is empty and whose lines are indented by single spaces,
/// with a file name.
pub fn variants(text: &str) -> Vec<(&'static str, String)> {
    vec![
        ("plain.js", text.to_owned()),
        ("mark.js", format!("\u{feff}{text}")),
        ("crlf.js", text.replace('\n', "\r\n")),
        ("hashbang.js", format!("#!/usr/bin/env tiderace{text}")),
        (
            "everything.js",
            format!("\u{feff}#!/bin/sh{text}").replace('\n', "\r\n"),
        ),
        ("tabs.js", text.replace("\n ", "\n\t")),
        ("größe-潮.js", text.to_owned()),
    ]
}

#[test]
fn results_and_positions_stay() {
    let text =
        "\nfunction größe(𝒳) {\n return '潮' + 𝒳.length;\n}\nprint(größe(`a\nb`));\ngröße(null);\n";
    for (name, text) in variants(text) {
        let outcome = Sandbox::new().write(name, text).run(name);
        outcome.ends(
            1,
            &[
                &format!("at größe ({name}:3:17)"),
                &format!("at <script> ({name}:7:1)"),
            ],
        );
        assert_eq!(outcome.stdout, "潮3\n", "{name}");
    }
}

#[test]
fn other_encodings_are_named() {
    let sandbox = Sandbox::new();
    sandbox
        .write("a.js", b"1;\n'caf\xe9'")
        .run("a.js")
        .ends(2, &["a.js is not UTF-8: line 2 has the byte 0xe9"]);
    sandbox
        .write("b.js", b"\xff\xfe1\0")
        .run("b.js")
        .ends(2, &["b.js is not UTF-8", "UTF-16"]);
}
