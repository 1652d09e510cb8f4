//! A function is lowered at its first call, within the engine's limits, and the cost of loading
//! code grows no faster than the code.

use std::thread;

use tiderace::{Engine, ErrorKind};

use crate::Sandbox;

/// Each is short, and takes a megabyte once it is lowered and linked.
fn heavy_functions(count: usize) -> String {
    let function = format!("function (a) {{ if (a) [{}] = a; }},", ",".repeat(2000));
    format!("var functions = [{}];", function.repeat(count))
}

#[test]
fn only_the_functions_that_are_called_take_memory() {
    let mut engine = Engine::builder().max_heap(16 << 20).build();
    engine.eval::<()>(heavy_functions(200)).unwrap();
    engine.eval::<()>("functions[0]()").unwrap();
    let error = engine.eval::<()>("functions.forEach(f => f())");
    assert_eq!(error.unwrap_err().kind(), ErrorKind::HeapLimit);

    // What they took is given back.
    engine.eval::<()>("functions = null").unwrap();
    engine.eval::<()>(heavy_functions(3)).unwrap();
    engine.eval::<()>("functions.forEach(f => f())").unwrap();
}

#[test]
fn an_error_in_a_function_that_is_never_called_is_early() {
    let too_many_registers = format!("f({})", "1,".repeat(70_000));
    for body in ["let a, a", "/(/", "break", "this.#a", &too_many_registers] {
        let mut engine = Engine::new();
        let source = format!("var ran = true; (() => {{ function f() {{ {body} }} }})");
        let error = engine.eval::<()>(source).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Syntax, "{body:.20}");
        assert_eq!(engine.eval::<String>("typeof ran").unwrap(), "undefined");
    }
}

#[test]
fn a_deep_function_is_lowered_at_the_end_of_a_small_stack() {
    let check = || {
        let deep = format!("{}7{}", "[".repeat(800), "]".repeat(800));
        let program = format!(
            "function deep() {{ return {deep}; }}
            function dive() {{ try {{ return [0].map(dive)[0]; }} catch {{ return deep(); }} }}
            String(dive().flat(1000))"
        );
        assert_eq!(Engine::new().eval::<String>(program).unwrap(), "7");
    };
    let thread = thread::Builder::new().stack_size(512 << 10).spawn(check);
    thread.unwrap().join().unwrap();
}

/// Each of these takes minutes if its cost is quadratic.
const LIMIT: &str = "--timeout 30s";

#[test]
fn a_direct_eval_costs_no_more_in_a_large_scope() {
    let variables: String = (0..40_000)
        .map(|index| format!("var v{index} = 1;"))
        .collect();
    let program = format!(
        "(function () {{ {variables} let sum = 0;
        for (let i = 0; i < 40000; i++) sum += eval('v' + i); print(sum); }})()"
    );
    let sandbox = Sandbox::new();
    sandbox.write("a.js", program);
    sandbox.run(&format!("{LIMIT} a.js")).prints("40000\n");
}

#[test]
fn a_stack_costs_no_more_on_a_long_line() {
    let program = format!(
        "/*{}*/ for (var i = 0, s; i < 100000; i++) s = Error().stack; print(s)",
        "é".repeat(10_000_000)
    );
    let sandbox = Sandbox::new();
    sandbox.write("a.js", program);
    let outcome = sandbox.run(&format!("{LIMIT} a.js"));
    outcome.prints("Error\n    at <script> (a.js:1:10000046)\n");
}

#[test]
fn a_name_is_found_at_once_among_thousands_of_star_exports() {
    const MODULES: usize = 3000;
    const NAMES: usize = 40;
    let sandbox = Sandbox::new();
    let mut barrel = String::new();
    for module in 0..MODULES {
        let names = (0..NAMES).map(|name| format!("export const n{module}_{name} = 1;"));
        sandbox.write(&format!("{module}.mjs"), names.collect::<String>());
        barrel += &format!("export * from './{module}.mjs';");
    }
    let main = "import * as all from './barrel.mjs'; print(Object.keys(all).length)";
    sandbox.write("barrel.mjs", barrel).write("main.mjs", main);
    let outcome = sandbox.run(&format!("{LIMIT} main.mjs"));
    outcome.prints(&format!("{}\n", MODULES * NAMES));
}

/// The names that sort first make the barrel get its table.
#[test]
fn star_exports_hide_and_clash_alike_in_a_table() {
    for (second_way, hidden) in [("", "x=near "), ("export * from './far.mjs';", "")] {
        let fillers: String = (0..20)
            .map(|index| format!("export let a{index};"))
            .collect();
        let sandbox = Sandbox::new();
        sandbox
            .write(
                "far.mjs",
                "export const x = 'far', y = 'far', z = 'far'; export default 1;",
            )
            .write(
                "near.mjs",
                "export * from './far.mjs'; export const x = 'near';",
            )
            .write(
                "side.mjs",
                format!("{fillers} export const y = 'side'; export {{ z }} from './far.mjs';"),
            )
            .write(
                "barrel.mjs",
                format!("export * from './side.mjs'; {second_way} export * from './near.mjs';"),
            )
            .write(
                "main.mjs",
                "import * as all from './barrel.mjs';
                print(Object.keys(all).slice(20).map(key => `${key}=${all[key]}`).join(' '))",
            );
        sandbox.run("main.mjs").prints(&format!("{hidden}z=far\n"));
    }
}
