//! Runs one test, as test262's INTERPRETING.md asks.

use std::path::Path;
use std::sync::mpsc::{self, Sender};

use tiderace::{Engine, EngineBuilder, ErrorKind, Function, Object, Result, Source, Value};

use crate::metadata::Metadata;

/// The tests of tail calls recurse 100,000 times, and so many compiled frames may fit in the default
/// stack. No frame is small enough to fit in this one.
const STACK_FOR_TAIL_CALLS: usize = 1 << 20;

/// The failure is one line.
pub fn run(checkout: &Path, test: &str, builder: impl Fn() -> EngineBuilder) -> Result<(), String> {
    let source =
        Source::from_file(checkout.join("test").join(test)).map_err(|error| error.to_string())?;
    let metadata = Metadata::of(source.text());
    let has_any = |flags: &[&str]| flags.iter().any(|flag| metadata.has_flag(flag));
    let tests_tail_calls = metadata
        .list("features")
        .contains(&"tail-call-optimization");
    let new_engine = || {
        if tests_tail_calls {
            builder().max_stack(STACK_FOR_TAIL_CALLS).build()
        } else {
            builder().build()
        }
    };
    if !has_any(&["onlyStrict"]) {
        run_once(new_engine(), checkout, &source, &metadata)?;
    }
    if !has_any(&["noStrict", "raw", "module"]) {
        let strict = Source::new(source.name(), format!("'use strict';{}", source.text()));
        run_once(new_engine(), checkout, &strict, &metadata)
            .map_err(|failure| format!("(strict) {failure}"))?;
    }
    Ok(())
}

fn run_once(
    mut engine: Engine,
    checkout: &Path,
    source: &Source,
    metadata: &Metadata,
) -> Result<(), String> {
    let (printer, printed) = mpsc::channel();
    prepare(&mut engine, checkout, metadata, printer)
        .map_err(|error| format!("in the harness: {error}"))?;
    let result = evaluate(&mut engine, source, metadata.has_flag("module"));
    match (result, metadata.negative("type")) {
        (Ok(()), Some(expected)) => Err(format!("expected a {expected}, and nothing was thrown")),
        (Err(error), Some(expected)) => {
            let is_in_phase = (error.kind() == ErrorKind::Syntax)
                == (metadata.negative("phase") == Some("parse"));
            let is_expected = is_in_phase && error.name() == Some(expected);
            is_expected
                .then_some(())
                .ok_or_else(|| format!("expected a {expected}, not {error}"))
        }
        (Err(error), None) => {
            let mut positions = error
                .stack()
                .iter()
                .filter_map(|frame| frame.position.as_ref());
            let position = positions
                .find(|position| position.file == source.name())
                .or(error.position());
            Err(position.map_or_else(
                || error.to_string(),
                |position| format!("{error} (line {})", position.line),
            ))
        }
        (Ok(()), None) if metadata.has_flag("async") => match printed.try_iter().last() {
            Some(line) if line == "Test262:AsyncTestComplete" => Ok(()),
            line => Err(line.unwrap_or_else(|| "$DONE was never called".to_owned())),
        },
        (Ok(()), None) => Ok(()),
    }
}

fn evaluate(engine: &mut Engine, source: &Source, is_module: bool) -> Result<()> {
    let exports = if is_module {
        Some(engine.start_module(source)?)
    } else {
        engine.eval(source).map(|()| None)?
    };
    // The language lets a rejection go unhandled.
    while let Err(error) = engine.run_jobs() {
        match error.kind() {
            ErrorKind::UnhandledRejection => {}
            _ => return Err(error),
        }
    }
    exports.map_or(Ok(()), |exports| exports.wait(engine))
}

fn prepare(
    engine: &mut Engine,
    checkout: &Path,
    metadata: &Metadata,
    printer: Sender<String>,
) -> Result<()> {
    let (globals, host) = (engine.globals(), Object::new(engine));
    let print = Function::new(engine, "print", move |cx, (line,): (Value,)| {
        printer
            .send(line.coerce_to_string(cx)?)
            .map_err(tiderace::Error::new)
    });
    let eval_script = Function::new(engine, "evalScript", |cx, (text,): (String,)| {
        cx.eval::<Value>(text)
    });
    let detach = Function::new(engine, "detachArrayBuffer", |cx, (buffer,): (Object,)| {
        buffer.detach_buffer(cx)
    });
    let gc = Function::new(engine, "gc", |cx, ()| {
        cx.collect_garbage();
        Ok(())
    });
    for (name, function) in [
        ("evalScript", eval_script),
        ("detachArrayBuffer", detach),
        ("gc", gc),
    ] {
        host.set(engine, name, function)?;
    }
    host.set(engine, "global", &globals)?;
    globals.set(engine, "$262", host)?;
    globals.set(engine, "print", print)?;
    if metadata.has_flag("raw") {
        return Ok(());
    }
    let done = metadata.has_flag("async").then_some("doneprintHandle.js");
    let mut includes = ["assert.js", "sta.js"]
        .into_iter()
        .chain(done)
        .chain(metadata.list("includes"));
    includes
        .try_for_each(|name| engine.eval(Source::from_file(checkout.join("harness").join(name))?))
}
