//! Nothing accumulates. A test that measures runs again in a process of its own, where no other's
//! memory is counted.

use std::ops::Range;
use std::process::Command;
use std::{env, thread};

use tiderace::{Engine, ErrorKind, Function};

use crate::Sandbox;

const IS_ALONE: &str = "TIDERACE_TEST_IS_ALONE";
const ROUNDS: usize = 10_000;
/// Under a kilobyte for each round.
const SLACK_KIB: u64 = 8 << 10;

/// Runs the calling test in a process of its own. It gives false in that process.
fn run_again_alone() -> bool {
    if env::var_os(IS_ALONE).is_some() {
        return false;
    }
    let name = thread::current().name().unwrap().to_owned();
    let mut again = Command::new(env::current_exe().unwrap());
    Sandbox::new()
        .execute(again.args(["--exact", &name]).env(IS_ALONE, "1"))
        .ends(0, &["1 passed"]);
    true
}

fn assert_flat(mut round: impl FnMut()) {
    if run_again_alone() {
        return;
    }
    let mut peak_after = |rounds| {
        (0..rounds).for_each(|_| round());
        crate::peak_kib("self").unwrap()
    };
    let (warm, last) = (peak_after(ROUNDS / 10), peak_after(ROUNDS - ROUNDS / 10));
    assert!(
        last < warm + SLACK_KIB,
        "the peak grew from {warm} KiB to {last} KiB"
    );
}

#[test]
fn over_engines_made_and_dropped() {
    assert_flat(|| {
        let (mut engine, ballast) = (Engine::new(), vec![1u8; 4096]);
        let size = Function::new(&mut engine, "size", move |_, ()| Ok(ballast.len()));
        engine.globals().set(&mut engine, "size", size).unwrap();
        assert_eq!(
            engine
                .eval::<usize>("new Map([[1, /a+/.exec('caa')]]).get(1).index + size()")
                .unwrap(),
            4097
        );
    });
}

#[test]
fn over_rounds_of_compiling_and_invalidating() {
    let mut engine = Engine::builder()
        .auto_optimize(false)
        .allow_natives_syntax(true)
        .build();
    let run: Function = engine
        .eval("function leaf(x) { return x + 1 } function run(x) { return leaf(x) } run(1); run")
        .unwrap();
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
    engine
        .eval::<()>("var sites = [], holding = (array) => () => array.length")
        .unwrap();
    let program = "sites.push((length) => holding(Array(length).fill(0.5))()); [1e6, 1].map(sites.at(-1)).join()";
    (0..20).for_each(|_| assert_eq!(engine.eval::<String>(program).unwrap(), "1000000,1"));
}

/// A small server. Each request has a shape, a key and a closure that no other has, and some bring
/// a source.
const SERVER: &str = r#"
    let handler;
    function serve(n) {
        const request = JSON.parse(`{"id":${n},"f${n % 200}":1,"f${n % 199}":1,"g${n}":2}`);
        const reply = () => request.id + request['g' + n] + (request['missing' + n] ?? 0);
        if (n % 8 === 0) {
            const read = Function('request', `return { k${n}: request.m${n} ?? Symbol.for('s${n}') }`);
            new WeakRef(read(request));
        }
        // Each of these becomes hot, is compiled, and is replaced.
        if (n % 4000 === 0) handler = Function('reply', `return { v${n}: reply() }.v${n}`);
        return handler(reply);
    }
    serve
"#;

#[test]
fn over_a_million_requests() {
    const REQUESTS: i32 = 1_000_000;
    if run_again_alone() {
        return;
    }
    let mut engine = Engine::builder().max_heap(16 << 20).build();
    let serve: Function = engine.eval(SERVER).unwrap();
    let mut peak_after = |requests: Range<i32>| {
        for n in requests {
            assert_eq!(serve.call::<i32>(&mut engine, (n,)).unwrap(), n + 2);
        }
        crate::peak_kib("self").unwrap()
    };
    let warm = peak_after(0..REQUESTS / 5);
    let last = peak_after(REQUESTS / 5..REQUESTS);
    assert!(
        last < warm + SLACK_KIB,
        "the peak grew from {warm} KiB to {last} KiB"
    );
    let stats = engine.stats();
    assert!(stats.quick_compiled >= 200, "{stats:?}");
    assert!(stats.compiled > 0, "{stats:?}");
}

/// Statements that add to `hoard`, an array, for each `i`.
const WAYS_TO_FILL: [&str; 12] = [
    "hoard.push({ i })",
    "hoard.push(JSON.parse(`{\"a${i % 199}\":1,\"b${i % 211}\":1,\"c${i}\":1,\"d\":1}`))",
    "hoard.push(eval(`({ k${i}: 1 })`))",
    "hoard.push(Function('o', `return o.k${i}`)); hoard.at(-1)({})",
    "hoard.push(Object.create({ i }))",
    "(hoard[0] ??= { count: 0 })['key' + i] = i; hoard[0].count++",
    "hoard.push(String(i).padEnd(1000).toUpperCase())",
    "hoard.push(Symbol.for('symbol' + i))",
    "(hoard[0] ??= new Map()).set('key' + i, [i])",
    "hoard.push(() => hoard[i]); hoard.slice(0, 1).map(hoard[0])",
    "hoard.push(new WeakRef({ i }), Promise.reject(i))",
    "console.time('label' + i)",
];

#[test]
fn an_engine_serves_again_after_the_heap_limit() {
    for statement in WAYS_TO_FILL {
        let in_local = format!(
            "function fill() {{ const hoard = []; for (let i = 0; ; i++) {{ {statement} }} }}"
        );
        let in_global = format!(
            "var hoard = []; function fill() {{ for (let i = 0; ; i++) {{ {statement} }} }}"
        );
        for program in [in_local, in_global] {
            fill_and_serve(&program);
        }
    }
}

#[test]
fn a_full_heap_is_collected_exactly_when_the_next_request_enters() {
    const LIMIT: usize = 8 << 20;
    let program = "
        var hoard = [];
        function fill() { for (;;) hoard.push(new Array(100)) }
        // Each call has its list of arguments on the native stack.
        function litter(depth, ...copies) {
            return depth ? Reflect.apply(litter, hoard, [depth - 1, ...copies]) : 0;
        }
        function release() { litter(30, hoard, hoard, hoard, hoard, hoard, hoard); hoard = null }
        function reserve(bytes, depth) {
            if (depth) return JSON.parse('0', () => reserve(bytes, depth - 1));
            return new ArrayBuffer(bytes).byteLength;
        }";
    let mut engine = Engine::builder().max_heap(LIMIT).build();
    engine.eval::<()>(program).unwrap();
    let [fill, release, reserve] =
        ["fill", "release", "reserve"].map(|name| engine.eval::<Function>(name).unwrap());

    let error = fill.call::<()>(&mut engine, ()).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::HeapLimit);
    release.call::<()>(&mut engine, ()).unwrap();
    let reserved: usize = reserve.call(&mut engine, (LIMIT / 2, 20)).unwrap();
    assert_eq!(reserved, LIMIT / 2);
}

fn fill_and_serve(program: &str) {
    const LIMIT: usize = 8 << 20;
    let mut engine = Engine::builder().max_heap(LIMIT).build();
    let serve: Function = engine.eval(SERVER).unwrap();
    engine.eval::<()>(program).unwrap();
    assert_eq!(
        engine.eval::<()>("fill()").unwrap_err().kind(),
        ErrorKind::HeapLimit,
        "{program}"
    );

    engine.eval::<()>("hoard = null").expect(program);
    for n in 0..1000 {
        assert_eq!(serve.call::<i32>(&mut engine, (n,)).expect(program), n + 2);
    }
    // Most of the heap is free again, and not just enough for a small request.
    let bytes = LIMIT * 2 / 3;
    assert_eq!(
        engine
            .eval::<usize>(format!("new ArrayBuffer({bytes}).byteLength"))
            .expect(program),
        bytes
    );
}
