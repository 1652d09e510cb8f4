//! What the host takes out of an engine is held to the engine's limits.

use std::collections::BTreeMap;
use std::time::Duration;

use tiderace::{Engine, ErrorKind, FromJs, Function, Serde};

fn limited_engine() -> Engine {
    Engine::builder().max_heap(16 << 20).build()
}

#[track_caller]
fn assert_too_large<T: FromJs>(program: &str) {
    let mut engine = limited_engine();
    assert_eq!(
        engine.eval::<T>(program).err().map(|error| error.kind()),
        Some(ErrorKind::HeapLimit)
    );
    assert_eq!(
        engine.eval::<Vec<Vec<String>>>("[['a'], []]").unwrap(),
        [vec!["a"], vec![]]
    );
}

#[test]
fn shared_values_count_each_time_that_they_are_copied() {
    assert_too_large::<Vec<String>>("Array(1000).fill('x'.repeat(1e5))");
    assert_too_large::<Vec<Vec<f64>>>("Array(1000).fill(Array(1e4).fill(0.5))");
    assert_too_large::<BTreeMap<String, String>>("({ ...Array(1000).fill('x'.repeat(1e5)) })");
    assert_too_large::<Serde<serde_json::Value>>(
        "let o = {}; for (let i = 0; i < 20; i++) o = { a: o, b: o }; o",
    );
    assert_too_large::<Vec<()>>("Array(2 ** 32 - 1)");
}

#[test]
fn each_conversion_has_the_whole_limit() {
    let mut engine = limited_engine();
    let total = Function::new(&mut engine, "total", |_, texts: Vec<String>| {
        Ok(texts.concat().len())
    });
    engine.globals().set(&mut engine, "total", total).unwrap();
    engine
        .eval::<()>("var texts = (count) => Array(count).fill('x'.repeat(1e6))")
        .unwrap();
    let getter = "({ get sum() { return total(...texts(10)) + total(...texts(10)) } })";
    assert_eq!(
        engine.eval::<BTreeMap<String, usize>>(getter).unwrap()["sum"],
        20_000_000
    );
    assert_eq!(
        engine
            .eval::<usize>("total(...texts(20))")
            .unwrap_err()
            .kind(),
        ErrorKind::HeapLimit
    );
}

#[test]
fn getters_share_one_time_limit() {
    let mut engine = Engine::new();
    let program = "
        const slow = { enumerable: true, get() { for (const end = Date.now() + 5; Date.now() < end; ); return 1 } };
        Object.defineProperties({}, Array(200).fill(slow))";
    let object: tiderace::Value = engine.eval(program).unwrap();
    engine.set_timeout(Some(Duration::from_millis(100)));
    assert_eq!(
        object
            .to::<BTreeMap<String, i32>>(&mut engine)
            .unwrap_err()
            .kind(),
        ErrorKind::Timeout
    );
}

#[test]
fn an_error_copies_an_excerpt_and_keeps_the_thrown_value() {
    let mut engine = limited_engine();
    let error = engine
        .eval::<()>("throw 'é'.repeat(65535) + '€'.repeat(11)")
        .unwrap_err();
    assert_eq!(
        error.message(),
        "é".repeat(65535) + "€... 10 more characters"
    );
    assert_eq!(
        error
            .thrown()
            .unwrap()
            .to::<String>(&mut engine)
            .unwrap()
            .chars()
            .count(),
        65546
    );
}

#[test]
fn a_surrogate_pair_may_span_the_halves_of_a_rope() {
    let text: String = Engine::new()
        .eval(r"'a'.repeat(20) + '\ud83d' + ('\ude00' + 'b'.repeat(20)) + '\ud83d'")
        .unwrap();
    assert_eq!(
        text,
        format!("{}😀{}\u{fffd}", "a".repeat(20), "b".repeat(20))
    );
}
