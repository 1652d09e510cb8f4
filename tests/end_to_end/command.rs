//! `tiderace run`: its arguments, its messages and its exit codes.

use crate::Sandbox;

#[test]
fn runs_files_in_order_in_one_scope() {
    let sandbox = Sandbox::new();
    sandbox
        .write(
            "a.js",
            "let x = 1; Promise.resolve().then(() => print('job'))",
        )
        .write("b.js", "print(++x)");
    sandbox.run("a.js b.js").prints("job\n2\n");
    sandbox
        .run("run a.js b.js -e print(x*2)")
        .prints("job\n2\n4\n");
    sandbox.run("-p -e [1,'a']").prints("[ 1, 'a' ]\n");
}

#[test]
fn runs_piped_input_as_a_script() {
    Sandbox::new()
        .shell("echo 'print(6 * 7)' | \"$0\"")
        .prints("42\n");
}

/// `script` lends it a terminal.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_a_repl() {
    let sandbox = Sandbox::new();
    let input = "function f(x) {\nreturn `${x}\n`.length * 111 }\nf(\n10)\nnull.x\n{a:f(1)}\n";
    let outcome = sandbox
        .write("input", input)
        .shell("HOME=. TERM=dumb script -qec \"$0\" /dev/null <input");
    outcome.ends(0, &["333", "TypeError", "{ a: 222 }"]);
    assert!(
        sandbox
            .read(".tiderace_history")
            .contains("f(\\n10)\nnull.x\n")
    );
}

#[test]
fn runs_modules_once_each() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "main.mjs",
        "import { b } from './lib/b.js'; export const a = 1; print(await b())",
    );
    sandbox.write(
        "lib/b.js",
        "import { a } from '../main.mjs'; export const b = async () => a + 1",
    );
    sandbox.run("main.mjs").prints("2\n");
    sandbox.run("./lib/../main.mjs").prints("2\n");
    sandbox
        .write("plain.js", "print(this, await 1)")
        .run("--module plain.js")
        .prints("undefined 1\n");
    sandbox
        .write("lost.mjs", "import './nowhere.js'")
        .run("lost.mjs")
        .ends(1, &["Cannot import './nowhere.js'"]);
    sandbox
        .write("stuck.mjs", "await new Promise(() => {})")
        .run("stuck.mjs")
        .ends(1, &["still pending"]);
}

#[test]
fn a_syntax_error_shows_its_place_and_line() {
    let outcome = Sandbox::new()
        .write("a.js", "print(1)\nlet x = ;\n")
        .run("a.js");
    assert_eq!(
        outcome
            .ends(1, &["SyntaxError", "a.js:2:9", "let x = ;"])
            .stdout,
        ""
    );
}

#[test]
fn an_uncaught_exception_shows_its_stack() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.js",
        "function inner() { throw new TypeError('no') }\nfunction outer() { inner() }\nouter()",
    );
    sandbox.run("a.js").ends(
        1,
        &[
            "TypeError: no",
            "at inner (a.js:1:",
            "at outer (a.js:2:20)",
            "at <script> (a.js:3:1)",
        ],
    );
    sandbox
        .run("-e throw{code:7}")
        .ends(1, &["uncaught", "{ code: 7 }"]);
}

#[test]
fn an_unhandled_rejection_fails() {
    Sandbox::new()
        .run("-e Promise.reject(Error('late'))")
        .ends(1, &["unhandled rejection: Error: late"]);
    Sandbox::new()
        .run("-e Promise.reject(1).catch(print)")
        .prints("1\n");
}

#[test]
fn a_missing_file_is_one_line_and_nothing_runs() {
    let outcome = Sandbox::new()
        .write("a.js", "print(1)")
        .run("a.js absent.js");
    outcome.ends(2, &["cannot read absent.js"]);
    assert_eq!(
        (outcome.stdout.as_str(), outcome.stderr.lines().count()),
        ("", 1)
    );
}

#[test]
fn wrong_usage_exits_2() {
    for flag in [
        "--timeout 5",
        "--max-heap 1X",
        "--jit-threshold 0",
        "--min-inline-frequency nan",
        "--disable-pass x",
        "--frobnicate",
    ] {
        Sandbox::new()
            .run(&format!("{flag} -e 1"))
            .ends(2, &[flag.split(' ').next().unwrap()]);
    }
    Sandbox::new()
        .run("--deny-inline nobody -e 1")
        .ends(2, &["`--deny-inline nobody` matches no call site"]);
}

#[test]
fn natives_need_their_flag() {
    Sandbox::new()
        .run("-e %DeoptimizeNow()")
        .ends(1, &["SyntaxError"]);
    Sandbox::new()
        .run("--allow-natives-syntax -e %DeoptimizeNow()")
        .prints("");
}

#[test]
fn stats_are_written_after_an_exception_too() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.js",
        "function f() {} for (let i = 0; i < 50; i++) f(); throw 1",
    );
    sandbox.run("--no-jit --stats stats.json a.js").ends(1, &[]);
    let stats = sandbox.json("stats.json");
    assert!(
        (50..=52).contains(&stats["calls_interpreted"].as_u64().unwrap()),
        "{stats}"
    );
    for total in [
        "compiled",
        "osr",
        "inlined",
        "deopts",
        "bailouts",
        "compile_ms",
    ] {
        assert_eq!(stats[total].as_f64(), Some(0.0), "{total}");
    }
}

#[test]
fn local_time_follows_the_zone_through_its_changes() {
    let sandbox = Sandbox::new();
    let skipped_and_repeated =
        "console.log(new Date(2024, 2, 10, 2, 30), new Date(2024, 10, 3, 1, 30));";
    sandbox.write(
        "a.js",
        [
            skipped_and_repeated,
            "print(String(new Date(Date.UTC(200000, 6))))",
        ]
        .concat(),
    );
    sandbox
        .shell("TZ=EST5EDT,M3.2.0,M11.1.0 \"$0\" a.js")
        .prints("2024-03-10T07:30:00.000Z 2024-11-03T05:30:00.000Z\nFri Jun 30 200000 20:00:00 GMT-0400 (EDT)\n");
}
