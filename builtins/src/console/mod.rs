//! What the host adds to the language: `print`, [`console`](https://console.spec.whatwg.org/) and
//! `performance`.

mod format;
mod table;

use std::time::{Instant, SystemTime};

use Stream::{Errors, Output};
use rustc_hash::FxHashMap;
use tiderace_runtime::error::STACK_TRACE_LIMIT;
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Charge;
use tiderace_runtime::object::Attributes;
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::inspect::{self, DEFAULT_DEPTH};
use super::{Member, Spec};
use format::format;

/// Deeper groups are indented no further.
const MAX_INDENTED_GROUPS: usize = 100;

pub(super) static CONSOLE: Spec = Spec::object(&[
    method("log", log),
    method("info", log),
    method("debug", log),
    method("dirxml", log),
    method("warn", warn),
    method("error", warn),
    method("dir", dir),
    method("table", table::table),
    method("trace", trace),
    method("assert", assert),
    method("count", count),
    method("countReset", count_reset),
    method("group", group),
    method("groupCollapsed", group),
    method("groupEnd", group_end),
    method("time", time),
    method("timeLog", |vm, args| report_time(vm, args, false)),
    method("timeEnd", |vm, args| report_time(vm, args, true)),
    Member::tag("console"),
]);

pub(super) static PERFORMANCE: Spec = Spec::object(&[
    method("now", |vm, _| {
        Ok((vm.created.elapsed().as_secs_f64() * 1e3).into())
    }),
    Member::computed("timeOrigin", Attributes::ENUMERABLE, |vm| {
        let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
        (now.saturating_sub(vm.created.elapsed()).as_secs_f64() * 1e3).into()
    }),
    Member::tag("Performance"),
]);

const fn method(key: &'static str, function: tiderace_runtime::function::NativeFn) -> Member {
    Member::method(key, 0, function).with(Attributes::ALL)
}

#[derive(Default)]
struct State {
    groups: usize,
    counts: FxHashMap<String, (u64, Charge)>,
    timers: FxHashMap<String, (Instant, Charge)>,
}

trace_fields!(State {} no_cells { groups, counts, timers });

/// A script cannot list the labels, so it has no way to drop them all itself.
pub(super) fn forget_labels(vm: &mut Vm) {
    let mut state = vm.state_mut::<State>();
    state.counts = FxHashMap::default();
    state.timers = FxHashMap::default();
}

#[derive(Clone, Copy)]
enum Stream {
    Output,
    Errors,
}

/// Prints its arguments converted to strings, as the shells of other engines do.
pub(super) fn print(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let mut line = String::new();
    let mut charge = Charge::default();
    for (index, value) in args.values.iter().enumerate() {
        line += if index > 0 { " " } else { "" };
        line += &value
            .as_symbol()
            .map_or_else(|| text_of(vm, *value), |symbol| Ok(symbol.to_string()))?;
        charge.raise_to(vm, line.len())?;
    }
    write_line(vm, Output, line)
}

fn text_of(vm: &mut Vm, value: Value) -> JsResult<String> {
    value.to_js_string(vm)?.to_utf8(vm)
}

fn write_line(vm: &mut Vm, stream: Stream, line: String) -> JsResult<Value> {
    let writer = match stream {
        Output => &mut vm.output,
        Errors => &mut vm.error_output,
    };
    let written = writer.write_all((line + "\n").as_bytes());
    written
        .map(|()| Value::UNDEFINED)
        .map_err(|error| vm.type_error(format!("Cannot write the output: {error}")))
}

/// Writes `text` within the open groups.
fn write_message(vm: &mut Vm, stream: Stream, mut text: String) -> JsResult<Value> {
    let indent = vm.state::<State>().borrow().groups.min(MAX_INDENTED_GROUPS) * 2;
    if indent > 0 {
        text = inspect::indented(vm, &text, indent)?;
        text.insert_str(0, &" ".repeat(indent));
    }
    write_line(vm, stream, text)
}

fn log(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    format(vm, args.values).and_then(|text| write_message(vm, Output, text))
}

fn warn(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    format(vm, args.values).and_then(|text| write_message(vm, Errors, text))
}

fn dir(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let depth = args
        .get(1)
        .as_object()
        .map_or(Ok(Value::UNDEFINED), |options| options.get(vm, "depth"))?;
    let depth = if depth.is_null() {
        usize::MAX
    } else {
        depth.as_number().map_or(DEFAULT_DEPTH, |it| it as usize)
    };
    inspect::inspect_to_depth(vm, args.get(0), depth)
        .and_then(|text| write_message(vm, Output, text))
}

/// `heading`, and after a colon the message that `values` make, if there are any.
fn headed(vm: &mut Vm, heading: &str, values: &[Value]) -> JsResult<String> {
    Ok(if values.is_empty() {
        heading.to_owned()
    } else {
        format!("{heading}: {}", format(vm, values)?)
    })
}

fn trace(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let mut text = headed(vm, "Trace", args.values)?;
    text.extend(
        vm.stack_trace(STACK_TRACE_LIMIT)
            .iter()
            .map(|frame| format!("\n    at {frame}")),
    );
    write_message(vm, Errors, text)
}

fn assert(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if args.get(0).is_truthy() {
        return Ok(Value::UNDEFINED);
    }
    headed(vm, "Assertion failed", args.rest(1)).and_then(|text| write_message(vm, Errors, text))
}

fn label(vm: &mut Vm, args: &Args<'_>) -> JsResult<String> {
    if args.get(0).is_undefined() {
        Ok("default".to_owned())
    } else {
        text_of(vm, args.get(0))
    }
}

/// A counter or a timer counts toward the heap limit until it is removed.
fn charge_for(vm: &mut Vm, label: &str) -> JsResult<Charge> {
    /// An entry of the table, with the room that the table keeps free and needs to grow.
    const ENTRY_BYTES: usize = 192;
    let mut charge = Charge::default();
    charge.set(vm, label.len() + ENTRY_BYTES)?;
    Ok(charge)
}

fn count(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let label = label(vm, args)?;
    let charge = charge_for(vm, &label)?;
    let count = {
        let mut state = vm.state_mut::<State>();
        let (count, _) = state.counts.entry(label.clone()).or_insert((0, charge));
        *count += 1;
        *count
    };
    write_message(vm, Output, format!("{label}: {count}"))
}

fn count_reset(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let label = label(vm, args)?;
    vm.state_mut::<State>().counts.remove(&label);
    Ok(Value::UNDEFINED)
}

fn group(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if !args.values.is_empty() {
        log(vm, args)?;
    }
    vm.state_mut::<State>().groups += 1;
    Ok(Value::UNDEFINED)
}

fn group_end(vm: &mut Vm, _: &Args<'_>) -> JsResult<Value> {
    let groups = &mut vm.state_mut::<State>().groups;
    *groups = groups.saturating_sub(1);
    Ok(Value::UNDEFINED)
}

fn time(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let label = label(vm, args)?;
    let charge = charge_for(vm, &label)?;
    vm.state_mut::<State>()
        .timers
        .entry(label)
        .or_insert((Instant::now(), charge));
    Ok(Value::UNDEFINED)
}

fn report_time(vm: &mut Vm, args: &Args<'_>, ends: bool) -> JsResult<Value> {
    let label = label(vm, args)?;
    let Some(start) = vm
        .state::<State>()
        .borrow()
        .timers
        .get(&label)
        .map(|&(start, _)| start)
    else {
        return write_message(vm, Errors, format!("Warning: No such timer '{label}'"));
    };
    let mut text = format!("{label}: {:.3}ms", start.elapsed().as_secs_f64() * 1e3);
    if ends {
        vm.state_mut::<State>().timers.remove(&label);
    } else {
        format::append_all(vm, &mut text, args.rest(1))?;
    }
    write_message(vm, Output, text)
}
