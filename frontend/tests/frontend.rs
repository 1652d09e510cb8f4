//! The bytecode of the snippets in `golden/`, and the front end's errors and limits.
//!
//! `INSTA_UPDATE=always cargo test` regenerates the listings.

use std::fs;
use std::path::Path;
use std::sync::Arc;

use tiderace_frontend::analysis::{Liveness, assigned_in_loop};
use tiderace_frontend::source::Source;
use tiderace_frontend::tree::{FunctionKind, FunctionTree, Node, Reg};
use tiderace_frontend::{
    ParseOptions, SyntaxError, compile_builtin, compile_function, compile_script, print_bytecode,
};

fn compile(text: &str) -> Result<Arc<FunctionTree>, SyntaxError> {
    compile_script(
        Arc::new(Source::new("test.js", text)),
        ParseOptions::default(),
    )
}

fn first_function(text: &str) -> Arc<FunctionTree> {
    compile(text).unwrap().functions[0].clone()
}

fn listing(tree: &FunctionTree) -> String {
    tree.functions
        .iter()
        .fold(print_bytecode(tree), |text, inner| {
            text + "\n" + &listing(inner)
        })
}

#[test]
fn golden_bytecode() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/golden");
    let paths = fs::read_dir(&folder)
        .unwrap()
        .map(|entry| entry.unwrap().path());
    for path in paths.filter(|path| path.extension().is_some_and(|extension| extension == "js")) {
        let snippet = fs::read_to_string(&path).unwrap();
        let text = format!("{snippet}\n{}", listing(&compile(&snippet).unwrap()));
        insta::with_settings!({
            snapshot_path => &folder,
            prepend_module_to_snapshot => false,
            omit_expression => true
        }, {
            insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), text);
        });
    }
}

#[test]
fn size_counts_operations_and_returns() {
    assert_eq!(
        first_function("function leaf(x) { return (x * 3 + 1) | 0 }").size,
        4
    );
    assert_eq!(first_function("function empty() {}").size, 1);
}

#[test]
fn early_errors_have_their_place() {
    assert_eq!(compile("let a; let a;").unwrap_err().span, 11..12);
    for text in [
        "break",
        "new.target",
        "({ a = 1 })",
        "class A { m() { this.#x } }",
        "%DeoptimizeNow()",
    ] {
        assert!(compile(text).is_err(), "{text}");
    }
    for text in [
        "for (await using a of b);",
        "function* f() { for (await using a of b); }",
    ] {
        assert!(compile(text).is_err(), "{text}");
    }
}

#[test]
fn programs_get_only_the_natives() {
    let options = ParseOptions {
        allow_natives: true,
        ..ParseOptions::default()
    };
    let compile = |text| compile_script(Arc::new(Source::new("test.js", text)), options.clone());
    assert!(compile("%DeoptimizeNow()").is_ok());
    assert_eq!(
        compile("%ToObject(1)").unwrap_err().message,
        "%ToObject is not a known native"
    );
}

#[test]
fn a_builtin_is_a_strict_method() {
    let source = Source::builtin(
        "each",
        "function each(f) { return %Call(f, %ToObject(this), 1) }",
    );
    let tree = compile_builtin(Arc::new(source)).unwrap();
    assert_eq!(
        (tree.kind, tree.is_strict, tree.length, tree.size),
        (FunctionKind::Method, true, 1, 4)
    );
}

#[test]
fn the_parts_of_a_dynamic_function_stay_apart() {
    let compile = |parameters: &str, body: &str| {
        let head = format!("function anonymous({parameters}\n) ");
        let source = Source::new("<function>", format!("{head}{{\n{body}\n}}"));
        compile_function(Arc::new(source), head.len(), ParseOptions::default())
    };
    assert!(compile("a, b // last", "return a // done").is_ok());
    assert!(compile("/*", "*/) {").is_err());
    assert!(compile("", "} function other() {").is_err());
}

#[test]
fn a_byte_order_mark_and_a_hashbang_are_accepted() {
    for text in ["\u{feff}1", "#!/bin/js\n1", "\u{feff}#!/bin/js\n1"] {
        assert!(compile(text).is_ok(), "{text}");
    }
}

#[test]
fn deep_nesting_is_compiled_or_refused() {
    let nested = |open: &str, close: &str| {
        compile(&format!("{}1{}", open.repeat(20_000), close.repeat(20_000)))
    };
    for (open, close) in [
        ("(", ")"),
        ("f(a,", ")"),
        ("[", "]"),
        ("!", ""),
        ("", "+a"),
        ("", "?.a()"),
        ("if(a);else ", ""),
        ("{", "}"),
    ] {
        assert!(nested(open, close).is_ok(), "{open}{close}");
    }
    assert!(
        compile(&"[".repeat(2_000_000))
            .unwrap_err()
            .message
            .contains("nested")
    );
    for (open, close) in [
        ("(a=", ")"),
        ("([", "])"),
        ("({a:", "})"),
        ("( a , b = ", ")"),
        ("(/**/a=", ")"),
        ("(\\u{61}=", ")"),
    ] {
        assert!(
            nested(open, close).unwrap_err().message.contains("nested"),
            "{open}{close}"
        );
        assert!(
            compile(&format!("{}1{}", open.repeat(200), close.repeat(200))).is_ok(),
            "{open}{close}"
        );
    }
    assert!(nested("a=>", "").unwrap_err().message.contains("nested"));
    assert!(
        compile(&format!("f({})", "1,".repeat(70_000)))
            .unwrap_err()
            .message
            .contains("registers")
    );
}

#[test]
fn liveness_follows_handlers_and_back_edges() {
    let tree =
        first_function("function f(a, b, c) { for (;;) try { c = a(); } catch { return b; } }");
    let (header, _) = tree
        .iter()
        .find(|(_, node)| matches!(node, Node::Loop { .. }))
        .unwrap();
    let [a, b, c] = [0, 1, 2].map(|index| Reg(Reg::FIRST_PARAMETER.0 + index));
    let back_edge = tree
        .iter()
        .find(|(_, node)| matches!(node, Node::Continue { .. }))
        .unwrap()
        .0;
    assert_eq!(
        Liveness::compute(&tree)
            .before(back_edge)
            .iter()
            .collect::<Vec<_>>(),
        [a, b]
    );
    let assigned = assigned_in_loop(&tree, header);
    assert!(assigned.contains(c) && !assigned.contains(a));
}
