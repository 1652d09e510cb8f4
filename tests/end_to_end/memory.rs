//! Nothing accumulates. Each test runs again in a process of its own, where no other test's memory is counted.

use std::process::Command;
use std::{env, thread};

use tiderace::{Engine, Function};

use crate::Sandbox;

const IS_ALONE: &str = "TIDERACE_TEST_IS_ALONE";
const ROUNDS: usize = 10_000;
/// Under a kilobyte for each round.
const SLACK_KIB: u64 = 8 << 10;

fn assert_flat(mut round: impl FnMut()) {
    if env::var_os(IS_ALONE).is_none() {
        let name = thread::current().name().unwrap().to_owned();
        let mut again = Command::new(env::current_exe().unwrap());
        Sandbox::new().execute(again.args(["--exact", &name]).env(IS_ALONE, "1")).ends(0, &["1 passed"]);
        return;
    }
    let mut peak_after = |rounds| {
        (0..rounds).for_each(|_| round());
        crate::peak_kib("self").unwrap()
    };
    let (warm, last) = (peak_after(ROUNDS / 10), peak_after(ROUNDS - ROUNDS / 10));
    assert!(last < warm + SLACK_KIB, "the peak grew from {warm} KiB to {last} KiB");
}

#[test]
fn over_engines_made_and_dropped() {
    assert_flat(|| {
        let (mut engine, ballast) = (Engine::new(), vec![1u8; 4096]);
        let size = Function::new(&mut engine, "size", move |_, ()| Ok(ballast.len()));
        engine.globals().set(&mut engine, "size", size).unwrap();
        assert_eq!(engine.eval::<usize>("new Map([[1, /a+/.exec('caa')]]).get(1).index + size()").unwrap(), 4097);
    });
}

#[test]
fn over_rounds_of_compiling_and_invalidating() {
    let mut engine = Engine::builder().auto_optimize(false).allow_natives_syntax(true).build();
    let run: Function =
        engine.eval("function leaf(x) { return x + 1 } function run(x) { return leaf(x) } run(1); run").unwrap();
    let invalidate: Function = engine.eval("() => %DeoptimizeFunction(run)").unwrap();
    assert_flat(|| {
        assert_eq!(run.compile(&mut engine).unwrap().inlined().count(), 1);
        assert_eq!(run.call::<i32>(&mut engine, (1,)).unwrap(), 2);
        invalidate.call::<()>(&mut engine, ()).unwrap();
    });
}

/// Together the arrays are five times the limit, and each is seen by a call site of its own.
#[test]
fn a_call_site_holds_no_closure_once_it_has_seen_two() {
    let mut engine = Engine::builder().max_heap(32 << 20).build();
    engine.eval::<()>("var sites = [], holding = (array) => () => array.length").unwrap();
    let program = "sites.push((length) => holding(Array(length).fill(0.5))()); [1e6, 1].map(sites.at(-1)).join()";
    (0..20).for_each(|_| assert_eq!(engine.eval::<String>(program).unwrap(), "1000000,1"));
}
