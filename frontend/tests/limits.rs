//! The bound on what the parser needs, and the limits on memory and time that a compilation keeps
//! to.

use std::sync::Arc;
use std::thread;

use tiderace_frontend::source::Source;
use tiderace_frontend::tree::FunctionTree;
use tiderace_frontend::{Cause, Ledger, ParseOptions, SyntaxError, compile_script, parser_needs};

fn compile(text: &str, options: ParseOptions) -> Result<Arc<FunctionTree>, SyntaxError> {
    compile_script(Arc::new(Source::new("test.js", text)), options)
}

fn stack_for(text: &str) -> usize {
    parser_needs(text, false)
        .unwrap_or_else(|error| panic!("{error}: {text:.80}"))
        .stack_bytes
}

/// Each is repeated to make a flat source, between the two other texts.
const FLAT: &[(&str, &str, &str)] = &[
    ("(function () {", "{}/[((]/\n", "})"),
    ("", "var a = 1;", ""),
    ("", "a = -b\n", ""),
    ("", "a++\n", ""),
    ("", "++a\n", ""),
    ("", "!function(){}()\n", ""),
    ("", "'a'\n", ""),
    ("", "a = `(${b}[`\n", ""),
    ("", "a = b => {}\n", ""),
    ("", "function f(){}", ""),
    ("", "async function f(){}", ""),
    ("", "{class A extends B {}}", ""),
    ("", "if (a) b; else c;", ""),
    ("", "if (a) b\n", ""),
    ("", "if (a) {} else {}", ""),
    ("", "while (a);", ""),
    ("", "do a; while (b)", ""),
    ("", "for (;;) break\n", ""),
    ("", "try {} catch {} finally {}", ""),
    ("", "l: {}", ""),
    ("", "// ([{ `\n/* ((( ' */<!-- [[\n--> {{\n", ""),
    ("", "a.push(/^([^[({]+)/, '([', a / b / c);", ""),
    ("", "if (a) /[(]/.test(b);", ""),
    ("", "function f(){}\n/[[]{/g.test(a)\n", ""),
    ("", "a = {}\n/ 2 / b\n", ""),
    ("", "a = b++ / 2 + (c.if(d) / 3);", ""),
    ("let as = 1\n", "as = 2\n", ""),
    ("function* g() {", "yield\n", "}"),
    ("function* g() {", "yield /[(`']@/g;", "}"),
    (
        "async function f() {",
        "await /\\(/; for await (a of b);",
        "}",
    ),
    ("switch (a) {", "case -1: ", "}"),
    ("[", "a ? b ? c : d : -e, class extends A {}, ", "]"),
    ("({", "a: 1, if: 2, class: 3, f() {}, get g() {}, ", "})"),
    (
        "class A {",
        "*g() {} static {} a = 1\n static async [b]() {}",
        "}",
    ),
    ("`", "${a + b}", "`"),
    ("var ", "a = b + c, ", "d"),
];

#[test]
fn a_flat_source_needs_no_more_stack_for_being_long() {
    for (before, repeated, after) in FLAT {
        let flat = |count| format!("{before}{}{after}", repeated.repeat(count));
        assert_eq!(stack_for(&flat(2000)), stack_for(&flat(5)), "{repeated}");
        assert_eq!(
            compile(&flat(100), ParseOptions::default()).err(),
            None,
            "{repeated}"
        );
    }
}

/// Each opens one more level of the parser's recursion, or of the tree. Some are errors that oxc
/// goes on after.
const OPENERS: &[&str] = &[
    "(",
    "[",
    "{",
    "({a:",
    "a[",
    "f(",
    "new f(",
    "`${",
    "[...",
    "import(",
    "(a=>{",
    "function f(){",
    "(function(){",
    "({a(){",
    "class A{a(){",
    "(class{a=",
    "(class{[",
    "class A{static{",
    "function f(a=",
    "var [",
    "var {a:{b=function(){",
    "new ",
    "new\n",
    "typeof ",
    "await ",
    "await\n",
    "yield ",
    "yield*",
    "- ",
    "++",
    "!",
    "a=",
    "a+=",
    "a**",
    "a?",
    "a?b:",
    "a=>",
    "async a=>",
    "()=>",
    "a:",
    "if(a)",
    "if(a)\n",
    "if(a);else ",
    "if(a)b\nelse ",
    "if(a){}else ",
    "if(a)b,c;else ",
    "if(a)do;while(b);else ",
    "if(a)try{}catch{}finally{}else ",
    "if(a)function f(){}else ",
    "do ",
    "do do;while(()=>{",
    "while(a)",
    "for(;;)",
    "for(a of b)",
    "with(a)",
    "switch(a){case 1:",
    "try{",
    "\\u0069f(a);\\u0065lse ",
    "i\\(f(a)",
    "new class extends ",
    "new class extends\n",
    "new class extends A,",
    "new class extends {},",
    "@\n",
    "@a(",
    "a as A<B,",
    "a as keyof\nkeyof\nA<",
    "if(a)import b\nfrom'c'\nelse ",
    "if(a)export let\nb=function(){",
    "a+",
    "a.",
    "a()",
    "a``",
    // In each of these, taking the slash the wrong way would hide the bracket or close it.
    "{}/'/;{//'\n",
    "({}/(1/",
    "if(a)/'/;{//'\n",
    "(a.if(b)/(1/",
    "var a\n/'/;{//'\n",
    "(a\n/(1/",
    "(yield/(1/",
    "(a++/(1/",
    "(++/)/.a+",
    "(1..if(b)/(1/",
    "(01.if(b)/(1/",
    "(a<!--)\n+",
    "('\\\r\n)'+",
    "(/[/)]/+",
    "(/*/)*/",
    "(`${`)`}`+",
];

#[test]
fn every_kind_of_nesting_counts() {
    // The parser needs no less than this for any level.
    const STACK_PER_LEVEL: usize = 128;
    const DEPTH: usize = 500;
    let is_missed = |opener: &&&str| {
        parser_needs(&opener.repeat(DEPTH), false)
            .is_ok_and(|needs| needs.stack_bytes < DEPTH * STACK_PER_LEVEL)
    };
    let missed: Vec<_> = OPENERS.iter().filter(is_missed).collect();
    assert!(missed.is_empty(), "{missed:?}");
}

#[test]
fn no_nesting_overflows_a_small_stack() {
    let compile_all = || {
        for opener in OPENERS {
            for before in ["", "async function* g() {"] {
                let text = format!("{before}{})", opener.repeat(10_000));
                assert_eq!(
                    compile(&text, ParseOptions::default()).unwrap_err().cause,
                    Cause::Syntax,
                    "{opener}"
                );
            }
        }
    };
    thread::Builder::new()
        .stack_size(256 << 10)
        .spawn(compile_all)
        .unwrap()
        .join()
        .unwrap();
}

fn lower_all(script: Arc<FunctionTree>) -> Result<(), SyntaxError> {
    let mut pending = vec![script];
    while let Some(tree) = pending.pop() {
        tree.lower(ParseOptions::default())?;
        pending.extend_from_slice(&tree.functions);
    }
    Ok(())
}

/// Each pair is repeated around a `1`, until the function that holds them is no longer deferred.
const GROWING: &[(&str, &str)] = &[
    ("(", ")"),
    ("(a=", ")"),
    ("[", "]"),
    ("!{a:", "}"),
    ("`${", "}`"),
    ("f(a||a&&a|a^a&a==a<a<<a+a*a**a**a**a**a**a**a**a**", ")"),
    ("new f(a,", ")"),
    ("[{a=", "}]=a"),
    ("a=>", ""),
    ("(a=1)=>", ""),
    ("class A{static{", "}}"),
    ("function f(a=1){try{}catch(e){let b;", "}}"),
    ("if(a);else ", ""),
    ("for(let a of b){", "}"),
    ("yield*", ""),
    ("", ".a"),
    ("", "``"),
    ("", "?.a()"),
    ("", "+a"),
];

#[test]
fn a_deferred_function_meets_no_limit_when_it_is_lowered() {
    let check = || {
        for (open, close) in GROWING {
            let (mut deferred_size, mut size) = (0, 1);
            while size < 20_000 {
                let nest = format!("{}(1){}", open.repeat(size), close.repeat(size));
                let text = format!("async function* f() {{ 'use strict'; {nest} }}");
                match compile(&text, ParseOptions::default()) {
                    Ok(script) if !script.functions[0].is_lowered() => {
                        assert_eq!(lower_all(script).err(), None, "{open}{close}");
                        deferred_size = size;
                    }
                    _ => break,
                }
                size += 1 + size / 4;
            }
            assert!((10..12_000).contains(&deferred_size), "{open}{close}");
        }
    };
    let thread = thread::Builder::new().stack_size(256 << 10).spawn(check);
    thread.unwrap().join().unwrap();
}

#[test]
fn a_late_lowering_keeps_to_its_limits_and_can_be_tried_again() {
    let ledger = Ledger::default();
    let options = || ParseOptions {
        ledger: ledger.clone(),
        ..ParseOptions::default()
    };
    let text = format!("function f() {{ [{}] = a }}", ",".repeat(10_000));
    let function = compile(&text, options()).unwrap().functions[0].clone();
    let before = ledger.bytes();
    let short_of_memory = ParseOptions {
        max_bytes: Some(1 << 20),
        ..options()
    };
    let interrupted = ParseOptions {
        is_interrupted: Some(Arc::new(|| true)),
        ..options()
    };
    for (limited, cause) in [
        (short_of_memory, Cause::Memory),
        (interrupted, Cause::Interrupt),
    ] {
        assert_eq!(function.lower(limited).unwrap_err().cause, cause);
        assert_eq!((function.is_lowered(), ledger.bytes()), (false, before));
    }
    let shared = function.clone();
    let node_count = thread::spawn(move || shared.nodes.len()).join().unwrap();
    assert!(node_count > 10_000 && ledger.bytes() > before + node_count);
    drop(function);
    assert_eq!(ledger.bytes(), 0);
}

#[test]
fn what_would_take_quadratic_time_or_more_is_refused() {
    let labels: String = (0..30_000).map(|index| format!("l{index}:")).collect();
    let awaits = format!("async function f() {{ {}a }}", "await ".repeat(30_000));
    let blocks = "{a;".repeat(20_000) + &"}".repeat(20_000);
    let types = "a as ({b=".repeat(40) + "1" + &"})".repeat(40);
    for text in [labels + ";", awaits, blocks, types] {
        assert!(
            compile(&text, ParseOptions::default())
                .unwrap_err()
                .message
                .contains("nested"),
            "{text:.20}"
        );
    }
}

#[test]
fn compiling_stops_at_its_limit_of_memory() {
    let within = |text: &str, max| {
        compile(
            text,
            ParseOptions {
                max_bytes: Some(max),
                ..ParseOptions::default()
            },
        )
    };
    // The first is refused for its tokens, and the second only while it is lowered.
    let many_tokens = "a;".repeat(100_000);
    let many_nodes = format!("[{}] = a", ",".repeat(30_000));
    for text in [many_tokens, many_nodes] {
        assert_eq!(within(&text, 4 << 20).unwrap_err().cause, Cause::Memory);
        assert!(within(&text, 64 << 20).is_ok());
    }
    assert!(within(&format!("/*{}*/", "(".repeat(3 << 20)), 4 << 20).is_ok());
}

#[test]
fn compiling_stops_when_it_is_interrupted() {
    let ledger = Ledger::default();
    let watched = ledger.clone();
    // Something is charged only once lowering has begun.
    let is_interrupted = Arc::new(move || watched.bytes() > 100_000);
    let options = ParseOptions {
        is_interrupted: Some(is_interrupted),
        ledger: ledger.clone(),
        ..Default::default()
    };
    let error = compile(&"(function () { a() });".repeat(2000), options).unwrap_err();
    assert_eq!((error.cause, ledger.bytes()), (Cause::Interrupt, 0));
}

#[test]
fn a_tree_is_charged_for_until_it_is_dropped() {
    const TEXT: usize = 100_000;
    let ledger = Ledger::default();
    let text = format!(
        "function small() {{}} var constant = '{}'",
        "x".repeat(TEXT)
    );
    let script = compile(
        &text,
        ParseOptions {
            ledger: ledger.clone(),
            ..ParseOptions::default()
        },
    )
    .unwrap();
    assert_eq!(ledger.bytes() / TEXT, 2);
    let small = script.functions[0].clone();
    drop(script);
    assert_eq!(ledger.bytes() / TEXT, 1);
    drop(small);
    assert_eq!(ledger.bytes(), 0);
}
