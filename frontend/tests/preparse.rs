//! Compares the two ways to compile a source. With the preparser, it must get the same error as
//! without, or the same code for every function once that has been lowered.
//!
//! `PREPARSE_SOURCES=folder:folder cargo test --test preparse` adds the `.js` files of other
//! folders, such as test262 or `node_modules`.

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{env, fs};

use tiderace_frontend::source::Source;
use tiderace_frontend::tree::FunctionTree;
use tiderace_frontend::{ParseOptions, compile_module, compile_script, print_bytecode};

/// What a source came to.
struct Outcome {
    /// The listings of all its functions, or its early error.
    listing: Result<String, String>,
    deferred_count: usize,
}

fn compile(text: &str, is_module: bool, is_eager: bool) -> Outcome {
    let source = Arc::new(Source::new("test.js", text));
    let options = ParseOptions {
        allow_natives: true,
        is_eager,
        ..ParseOptions::default()
    };
    let trees = if is_module {
        compile_module(source, options).map(|module| vec![module.instantiate, module.evaluate])
    } else {
        compile_script(source, options).map(|script| vec![script])
    };
    let mut deferred_count = 0;
    let listing = trees.map(|mut pending| {
        let mut listing = String::new();
        while let Some(tree) = pending.pop() {
            deferred_count += usize::from(!tree.is_lowered());
            if let Err(error) = tree.lower(ParseOptions::default()) {
                return format!("a late error: {error}");
            }
            listing += &describe(&tree);
            pending.extend_from_slice(&tree.functions);
        }
        listing
    });
    Outcome {
        listing: listing.map_err(|error| format!("{error:?}")),
        deferred_count,
    }
}

fn describe(tree: &FunctionTree) -> String {
    let header = (&tree.name, &tree.span, tree.kind, tree.flavor);
    let counts = (tree.is_strict, tree.length, tree.slots, tree.size);
    format!("{header:?} {counts:?}\n{}", print_bytecode(tree))
}

/// How many functions were deferred, or else the first difference.
fn compare(text: &str, is_module: bool) -> Result<usize, String> {
    let lazy = compile(text, is_module, false);
    let eager = compile(text, is_module, true);
    match (lazy.listing, eager.listing) {
        (one, other) if one == other => Ok(lazy.deferred_count),
        (Ok(_), Err(error)) if is_false_clash(text, &error) => Ok(lazy.deferred_count),
        (Ok(one), Ok(other)) => {
            let mut lines = one.lines().zip(other.lines());
            Err(format!("{:?}", lines.find(|(one, other)| one != other)))
        }
        (one, other) => Err(format!("{:?} against {:?}", one.err(), other.err())),
    }
}

/// oxc refuses `{ function f() {} } let f;` in sloppy code, which the language allows.
fn is_false_clash(text: &str, error: &str) -> bool {
    let is_clash = error.contains("has already been declared");
    let name = error.split('`').nth(1).unwrap_or_default();
    is_clash && text.contains(&format!("{{ function {name}("))
}

#[test]
fn a_function_in_a_block_clashes_only_inside_it() {
    let is_accepted = |body: &str| {
        let text = format!("(function () {{ {body} }})");
        compile(&text, false, false).listing.is_ok()
    };
    assert!(is_accepted("{ function f() {} } let f;"));
    for rival in [
        "let f",
        "var f",
        "{ var f }",
        "class f {}",
        "function* f() {}",
    ] {
        assert!(!is_accepted(&format!("{{ function f() {{}} {rival} }}")));
        assert!(!is_accepted(&format!("{{ {rival}; function f() {{}} }}")));
    }
}

/// Each line is a source that the preparser must accept.
fn snippets() -> impl Iterator<Item = (String, bool)> {
    let lines = include_str!("preparse/accepted.txt").lines();
    lines.filter(|line| !line.is_empty()).map(|line| {
        let is_module = line.starts_with("import ") || line.starts_with("export ");
        (line.replace('⏎', "\n"), is_module)
    })
}

#[test]
fn common_syntax_is_deferred() {
    for (text, is_module) in snippets() {
        let with_function = format!("{text}\n;(function () {{}})");
        let deferred_count = compare(&with_function, is_module);
        assert!(
            matches!(deferred_count, Ok(1..)),
            "{text}: {deferred_count:?}"
        );
    }
}

/// Words, runs of white space, and single characters.
fn pieces(text: &str) -> Vec<&str> {
    let is_in_word = |character: char| character.is_alphanumeric() || "_$#".contains(character);
    let mut pieces = Vec::new();
    let mut rest = text;
    while let Some(first) = rest.chars().next() {
        let word = rest.find(|it| !is_in_word(it)).unwrap_or(rest.len());
        let (piece, after) = rest.split_at(word.max(first.len_utf8()));
        pieces.push(piece);
        rest = after;
    }
    pieces
}

const INSERTIONS: &str = "a b c f l #p #q this super new.target arguments eval await yield async let \
    static get set of in as from var const function class extends return break continue new delete \
    typeof import export default constructor prototype __proto__ '__proto__' 'constructor' enum \
    using accessor public interface declare type abstract 010 '\\01' 1n `\\u` `${a}` /a/ \
    ( ) [ ] { } () [] {} ; , : ? . ?. ... => = =1 += ** * ?? || ++ - ! < > / \n";

/// Changes a few pieces of each snippet at random. Most results have an error.
#[test]
fn mutants_get_the_same_errors_and_code() {
    let rounds = env::var("PREPARSE_ROUNDS").map_or(100, |rounds| rounds.parse().unwrap());
    let mut insertions: Vec<&str> = INSERTIONS.split(' ').collect();
    insertions.push("'use strict';");
    let snippets: Vec<_> = snippets().collect();
    let mut random = fastrand::Rng::with_seed(rounds);
    let mut differences = Vec::new();
    let mut deferred_count = 0;
    for (text, is_module) in (0..rounds).flat_map(|_| &snippets) {
        let mut pieces: Vec<String> = pieces(text).into_iter().map(String::from).collect();
        for _ in 0..random.usize(1..=2) {
            let place = random.usize(..pieces.len());
            let other = random.choice(&pieces).unwrap().clone();
            let insertion = random.choice(&insertions).unwrap();
            pieces[place] = match random.usize(..12) {
                0 | 1 => String::new(),
                2..=4 => other,
                5..=7 => insertion.to_string(),
                8..=10 => format!(" {insertion} {}", pieces[place]),
                _ => format!(" {} {}", random.choice(&snippets).unwrap().0, pieces[place]),
            };
        }
        let (before, after) = match random.usize(..5) {
            _ if *is_module => ("", ""),
            0 => ("let a, b; (function () { 'use strict';", "})"),
            1 => ("(function (a, b, c) { async function* g() {", "} })"),
            2 => (
                "class K extends L { #p; constructor(a) { let b; () => {",
                "} } }",
            ),
            _ => ("(function (a, b, c, f) { (function () {", "}) })"),
        };
        let mutant = format!("{before}{}\n{after}", pieces.concat());
        match compare(&mutant, *is_module) {
            Ok(count) => deferred_count += count,
            Err(difference) => differences.push(format!("{mutant:?}\n    {difference}")),
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(deferred_count > snippets.len());
}

fn add_scripts(path: &Path, scripts: &mut Vec<PathBuf>) {
    if let Ok(entries) = fs::read_dir(path) {
        for entry in entries {
            add_scripts(&entry.unwrap().path(), scripts);
        }
    } else if path.extension().is_some_and(|it| it == "js" || it == "mjs") {
        scripts.push(path.to_owned());
    }
}

#[test]
fn whole_programs_get_the_same_errors_and_code() {
    let mut scripts = Vec::new();
    add_scripts(
        &Path::new(env!("CARGO_MANIFEST_DIR")).join("../tests/cases"),
        &mut scripts,
    );
    for folder in env::var_os("PREPARSE_SOURCES")
        .iter()
        .flat_map(env::split_paths)
    {
        add_scripts(&folder, &mut scripts);
    }
    let mut differences = Vec::new();
    let mut deferred_count = 0;
    for path in &scripts {
        let Ok(text) = fs::read_to_string(path) else {
            continue;
        };
        let in_function = format!("(function () {{ {text}\n}})");
        for (text, is_module) in [(&text, true), (&in_function, false)] {
            match compare(text, is_module) {
                Ok(count) => deferred_count += count,
                Err(difference) => differences.push(format!("{}: {difference}", path.display())),
            }
        }
    }
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    assert!(deferred_count > scripts.len());
}
