//! A compilation stays within the limits of time, memory and stack, or is refused with its cause.

use std::thread;

use tiderace::{Engine, ErrorKind, Function};

/// A function of `g`, with `count` variables that are all live across as many calls.
fn with_live_values(count: usize) -> String {
    let names: Vec<String> = (0..count).map(|index| format!("v{index}")).collect();
    let declarations: Vec<String> = names.iter().map(|name| format!("{name} = g(1)")).collect();
    format!(
        "const {}; return [{}].length",
        declarations.join(", "),
        names.join(", ")
    )
}

/// The function has run once, with `Number` as its `g`.
fn warmed(engine: &mut Engine, body: &str) -> Function {
    engine
        .eval(format!("var f = function (g) {{ {body} }}; f(Number); f"))
        .unwrap()
}

#[track_caller]
fn assert_refused(engine: &mut Engine, body: &str, cause: &str) {
    let function = warmed(engine, body);
    let error = function.compile(engine).expect_err(&body[..40]);
    assert_eq!(error.kind(), ErrorKind::NotCompiled);
    assert!(error.message().contains(cause), "{error}");
    assert!(
        engine
            .report()
            .bailouts
            .last()
            .unwrap()
            .reason
            .contains(cause)
    );
    engine.eval::<()>("f(Number)").unwrap();
}

#[test]
fn a_function_with_a_hundred_live_values_is_compiled() {
    let mut engine = Engine::builder().max_heap(16 << 20).build();
    warmed(&mut engine, &with_live_values(100))
        .compile(&mut engine)
        .unwrap();
    assert_eq!(engine.eval::<u32>("f(Number)").unwrap(), 100);
}

#[test]
fn whatever_grows_faster_than_the_source_is_refused() {
    let repeated = |count: usize, statement: &dyn Fn(usize) -> String| {
        (0..count).map(statement).collect::<String>()
    };
    let objects = repeated(150, &|index| {
        format!("const v{index} = {{ a: g, b: g, c: g, d: g, e: g, f: g }};")
    });
    let bodies = [
        with_live_values(2000),
        repeated(400, &|index| {
            format!("for (var i{index} = 0; i{index} < 1; i{index}++)")
        }) + "g(1)",
        // Escape analysis lists each object's fields in each frame state.
        objects
            + &repeated(150, &|index| format!("v{index}.a = g(1);"))
            + &repeated(150, &|index| format!("g(v{index}.a);")),
        // Value numbering keeps each product alive until its second use.
        "var x = 0, a = g(1);".to_owned()
            + &repeated(3500, &|index| format!("x ^= a * {index};")).repeat(2),
    ];
    let mut engine = Engine::builder()
        .max_heap(32 << 20)
        .auto_optimize(false)
        .build();
    for body in bodies {
        assert_refused(&mut engine, &body, "cost limit");
    }
}

#[test]
fn a_frame_that_would_overrun_the_stacks_reserve_is_refused() {
    assert_refused(
        &mut Engine::new(),
        &format!("new g({})", "1,".repeat(7000)),
        "stack frame",
    );
}

#[test]
fn recursion_with_large_frames_ends_in_a_range_error_on_a_default_thread() {
    let check = || {
        for (count, is_compiled) in [(5500, true), (30_000, false)] {
            let mut engine = Engine::builder()
                .jit_threshold(1)
                .sync_compile(true)
                .build();
            let arguments = "1,".repeat(count);
            let program = format!(
                "function f() {{ f({arguments}) }} try {{ f() }} catch (error) {{ error.name }}"
            );
            assert_eq!(engine.eval::<String>(program).unwrap(), "RangeError");
            assert_eq!(
                engine.stats().compiled > 0 && engine.stats().bailouts == 0,
                is_compiled
            );
        }
    };
    thread::Builder::new()
        .stack_size(2 << 20)
        .spawn(check)
        .unwrap()
        .join()
        .unwrap();
}

/// The request comes before the wait, so nothing here depends on how long the compilation takes.
#[test]
fn an_interrupt_ends_the_wait_for_the_compile_thread_and_the_code_comes_later() {
    let mut engine = Engine::builder().auto_optimize(false).build();
    let function = warmed(&mut engine, &with_live_values(250));
    engine.interrupt_handle().interrupt();
    assert_eq!(
        function.compile(&mut engine).unwrap_err().kind(),
        ErrorKind::Interrupted
    );
    assert_eq!(engine.stats().compiled, 0);
    while engine.stats().compiled == 0 {
        assert_eq!(
            engine
                .eval::<u32>("for (let i = 0; i < 1000; i++); f(Number)")
                .unwrap(),
            250
        );
        thread::yield_now();
    }
    assert_eq!(engine.stats().bailouts, 0);
}

#[test]
fn the_log_keeps_the_positions_of_a_source_that_it_has_let_go_of() {
    let mut engine = Engine::builder()
        .jit_threshold(1)
        .sync_compile(true)
        .build();
    let program = r"for (let i = 0; i < 40; i++) {
        const f = Function('g', '//' + 'x'.repeat(1e5) + '\n g(' + i + ')');
        f(Number), f(Number), f(Number);
    }";
    engine.eval::<()>(program).unwrap();
    engine.collect_garbage();
    // The log looks for dropped sources when the JIT next has something to do.
    engine.eval::<()>("for (let i = 0; i < 200; i++);").unwrap();
    let report = engine.report();
    let compilations = report
        .compilations
        .iter()
        .filter(|compilation| compilation.function == "anonymous");
    let sites: Vec<_> = compilations
        .flat_map(|compilation| &compilation.sites)
        .collect();
    assert_eq!(sites.len(), 40);
    assert!(
        sites
            .iter()
            .all(|site| (site.position.line, site.position.column) == (4, 2))
    );
    assert!(
        sites
            .iter()
            .filter(|site| site.source_line().is_none())
            .count()
            >= 25
    );
}
