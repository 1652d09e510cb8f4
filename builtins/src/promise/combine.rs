//! `Promise.all`, `allSettled`, `any` and `race`.

use std::cell::Cell;

use tiderace_runtime::function::{Args, NativeFn, NativeFunction};
use tiderace_runtime::heap::{Boxed, Gc, Managed};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Array, Attributes, Object};
use tiderace_runtime::ops::IteratorRecord;
use tiderace_runtime::promise::{Capability, Outcome};
use tiderace_runtime::string::{JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use crate::function::require_callable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

struct Combination {
    combinator: Combinator,
    resolve: Value,
    reject: Value,
    /// The values or the errors. An element is a hole until its promise has reported.
    results: Gc<Array>,
    /// How many have yet to report, and one more while the iteration goes on.
    remaining: Cell<u32>,
}

trace_fields!(Combination { resolve, reject, results } no_cells { combinator, remaining });

pub(super) fn combine(vm: &mut Vm, args: &Args<'_>, combinator: Combinator) -> JsResult<Value> {
    let capability = Capability::new(vm, args.this)?;
    let ([resolve, reject], results) = (capability.functions(vm), Array::new(vm));
    let combination = vm.manage(Combination {
        combinator,
        resolve,
        reject,
        results,
        remaining: Cell::new(1),
    });
    if let Err(throw) = subscribe_to_all(vm, combination, args.this, args.get(0)) {
        let reason = vm.catch(throw)?;
        vm.call(reject, Value::UNDEFINED, &[reason])?;
    }
    Ok(capability.promise())
}

fn subscribe_to_all(
    vm: &mut Vm,
    all: Managed<Combination>,
    constructor: Value,
    iterable: Value,
) -> JsResult<()> {
    let to_promise = constructor.get(vm, Name::resolve)?;
    require_callable(vm, to_promise)?;
    IteratorRecord::of(vm, iterable)?.for_each(vm, |vm, value| {
        let index = all.results.length.get();
        let Some(length) = index.checked_add(1) else {
            return Err(vm.range_error("Too many promises"));
        };
        all.results.set_length(length);
        let promise = vm.call(to_promise, constructor, &[value])?;
        let mut recorder = |function: NativeFn| {
            Value::from(NativeFunction::closure(
                vm,
                "",
                1,
                function,
                &[all.into(), index.into()],
            ))
        };
        let on_fulfilled = match all.combinator {
            Combinator::All | Combinator::AllSettled => {
                recorder(|vm, args| record(vm, args, Ok(args.get(0))))
            }
            Combinator::Any | Combinator::Race => all.resolve,
        };
        let on_rejected = match all.combinator {
            Combinator::Any | Combinator::AllSettled => {
                recorder(|vm, args| record(vm, args, Err(args.get(0))))
            }
            Combinator::All | Combinator::Race => all.reject,
        };
        all.remaining.update(|remaining| remaining + 1);
        promise
            .invoke(vm, Name::then, &[on_fulfilled, on_rejected])
            .map(drop)
    })?;
    match count_down(vm, &all) {
        Some(Ok(values)) => vm.call(all.resolve, Value::UNDEFINED, &[values]).map(drop),
        Some(Err(error)) => Err(vm.throw(error)),
        None => Ok(()),
    }
}

/// The element functions of the three combinators that have any.
fn record(vm: &mut Vm, args: &Args<'_>, outcome: Outcome) -> JsResult<Value> {
    let captured = args.captured(vm);
    let all = captured
        .get(0)
        .cast::<Boxed<Combination>>()
        .expect("it captures a combination");
    let (results, index) = (all.results.object(), captured.get(1).to_property_key(vm)?);
    // Once none remains, the array is the program's.
    if all.remaining.get() == 0 || results.ordinary_get_own_property(vm, index).is_some() {
        return Ok(Value::UNDEFINED);
    }
    let (Ok(value) | Err(value)) = outcome;
    let result = if all.combinator == Combinator::AllSettled {
        describe(vm, outcome)
    } else {
        value
    };
    results.create_data_property(vm, index, result)?;
    match count_down(vm, &all) {
        Some(Ok(values)) => vm.call(all.resolve, Value::UNDEFINED, &[values]),
        Some(Err(error)) => vm.call(all.reject, Value::UNDEFINED, &[error]),
        None => Ok(Value::UNDEFINED),
    }
}

fn describe(vm: &mut Vm, outcome: Outcome) -> Value {
    let (status, key, value) = outcome.map_or_else(
        |it| ("rejected", "reason", it),
        |it| ("fulfilled", "value", it),
    );
    let (object, status) = (Object::new(vm), JsString::new(vm, status));
    object.add_property(vm, "status", status.into(), Attributes::ALL);
    object.add_property(vm, key, value, Attributes::ALL);
    object.into()
}

/// The outcome of the whole, if this was the last to report.
fn count_down(vm: &mut Vm, all: &Combination) -> Option<Outcome> {
    all.remaining.update(|remaining| remaining - 1);
    match all.combinator {
        _ if all.remaining.get() > 0 => None,
        Combinator::Race => None,
        Combinator::All | Combinator::AllSettled => Some(Ok(all.results.into())),
        Combinator::Any => {
            let error = vm.new_error(
                Intrinsic::AggregateErrorPrototype,
                "All promises were rejected",
            );
            error.add_property(vm, "errors", all.results.into(), Attributes::HIDDEN);
            Some(Err(error.into()))
        }
    }
}
