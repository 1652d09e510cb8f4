//! Regular expressions as machine code: when they get it, that it agrees with the matcher, and that
//! the limits hold in it.

use std::time::Duration;

use tiderace::{Engine, EngineBuilder, ErrorKind, Result, Tier};

/// Declares `describeMatches(seed)`.
const GENERATOR: &str = include_str!("../cases/core/regexp-generated.js");
const SEEDS: u32 = 5000;

fn eager() -> EngineBuilder {
    Engine::builder().max_tier(Tier::Quick).quick_threshold(1)
}

fn interpreting() -> EngineBuilder {
    Engine::builder().max_tier(Tier::Interpreter)
}

#[test]
fn machine_code_agrees_with_the_matcher() -> Result<()> {
    let (declarations, _) = GENERATOR.split_once("for (let batch").unwrap();
    let matcher = interpreting().timeout(Duration::from_secs(2));
    let mut engines = [matcher.build(), eager().build()];
    for engine in &mut engines {
        engine.eval::<()>(declarations)?;
    }
    let [matcher, native] = &mut engines;
    let mut skipped = 0;
    for seed in 0..SEEDS {
        let call = format!("describeMatches({seed}).toWellFormed()");
        let expected = match matcher.eval::<String>(&*call) {
            // A few patterns backtrack exponentially.
            Err(error) if error.kind() == ErrorKind::Timeout => {
                skipped += 1;
                continue;
            }
            outcome => outcome?,
        };
        assert_eq!(native.eval::<String>(&*call)?, expected, "seed {seed}");
    }
    assert!(skipped < 10, "{skipped} seeds were skipped");
    assert_eq!(matcher.stats().regexp_compiled, 0);
    // Most patterns are compiled for both encodings.
    assert!(native.stats().regexp_compiled > u64::from(SEEDS));
    Ok(())
}

#[test]
fn a_pattern_is_compiled_for_each_encoding_in_which_it_is_hot() -> Result<()> {
    let engine = &mut Engine::new();
    engine.eval::<()>(
        r"const count = (text, times) => Array(times).fill(text).filter(it => /\d+x/.test(it)).length",
    )?;
    for (text, times, compiled) in [("a1x", 10, 0), ("a1x", 5000, 1), ("ω1x", 5000, 2)] {
        assert_eq!(
            engine.eval::<u32>(format!("count('{text}', {times})"))?,
            times
        );
        assert_eq!(engine.stats().regexp_compiled, compiled);
    }
    assert!(engine.stats().regexp_code_bytes > 0);
    Ok(())
}

#[test]
fn one_long_search_makes_a_pattern_hot() -> Result<()> {
    let engine = &mut Engine::new();
    assert_eq!(
        engine.eval::<u32>(r"('ab'.repeat(100000) + 'acd').search(/a[bc][^a]/)")?,
        200_000
    );
    assert_eq!(engine.stats().regexp_compiled, 1);
    Ok(())
}

#[test]
fn what_the_compiler_refuses_stays_with_the_matcher() -> Result<()> {
    let engine = &mut eager().build();
    for source in [
        r"/(?<=\1(a))b/.test('aab')",
        r"/(ω)\1/i.test('ωΩ')",
        "RegExp('(?='.repeat(20) + 'a' + ')'.repeat(20)).test('a')",
        "RegExp('a'.repeat(40000)).test('a'.repeat(40000))",
    ] {
        assert!(engine.eval::<bool>(source)?, "{source}");
    }
    assert_eq!(engine.stats().regexp_compiled, 0);
    Ok(())
}

#[test]
fn the_time_limit_stops_machine_code() {
    for source in [
        r"/(a*)*\1b/.test('a'.repeat(60) + 'cb')",
        "RegExp('(?:aa|a[ab]|a)'.repeat(60) + '[cd]').test('a'.repeat(130))",
        r"/[ab]a*?a*a*a*a*[cd]/.test('a'.repeat(100000))",
        r"/(?=a+)[ab][cd]/.test('a'.repeat(10000000))",
    ] {
        let engine = &mut eager().timeout(Duration::from_millis(300)).build();
        let error = engine.eval::<bool>(source).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::Timeout, "{source}");
        assert_eq!(engine.stats().regexp_compiled, 1, "{source}");
    }
}

#[test]
fn the_backtrack_stack_grows_within_the_heap_limit() -> Result<()> {
    let search = |turns: u32| format!("/^(?:a|ab)*c/.test('a'.repeat({turns}) + 'c')");
    for (builder, compiled) in [(interpreting(), 0), (eager(), 1)] {
        let engine = &mut builder.max_heap(32 << 20).build();
        assert!(engine.eval::<bool>(search(500_000))?);
        let error = engine.eval::<bool>(search(5_000_000)).unwrap_err();
        assert_eq!(error.kind(), ErrorKind::HeapLimit);
        assert_eq!(engine.stats().regexp_compiled, compiled);
        assert!(engine.eval::<bool>(search(10))?);
        assert_eq!(engine.stats().regexp_compiled, 2 * compiled);
    }
    Ok(())
}
