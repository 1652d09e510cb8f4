//! `Promise.all`, `allSettled`, `any` and `race`.

use std::cell::Cell;

use tiderace_runtime::function::{Args, NativeFn, NativeFunction};
use tiderace_runtime::heap::{Boxed, Gc, GcCell, Managed, Values};
use tiderace_runtime::library::{Intrinsic, Original};
use tiderace_runtime::object::{Array, Attributes, Object};
use tiderace_runtime::ops::IteratorRecord;
use tiderace_runtime::promise::{Capability, Outcome, Promise, Reaction};
use tiderace_runtime::string::{JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::promise_resolve;
use crate::function::require_callable;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Combinator {
    All,
    AllSettled,
    Any,
    Race,
}

/// The room for results that a combination starts with.
const FIRST_CAPACITY: usize = 7;

struct Combination {
    combinator: Combinator,
    resolve: Value,
    reject: Value,
    /// The values or the errors. Each is a hole until its promise has reported.
    results: GcCell<Gc<Values>>,
    /// How many promises there are so far.
    count: Cell<i32>,
    /// How many have yet to report, and one more while the iteration goes on.
    remaining: Cell<u32>,
}

trace_fields!(Combination { resolve, reject, results } no_cells { combinator, count, remaining });

pub(super) fn combine(vm: &mut Vm, args: &Args<'_>, combinator: Combinator) -> JsResult<Value> {
    let capability = Capability::new(vm, args.this)?;
    let [resolve, reject] = capability.functions(vm);
    let results = GcCell::new(Values::new(vm, FIRST_CAPACITY));
    let combination = vm.manage(Combination {
        combinator,
        resolve,
        reject,
        results,
        count: Cell::new(0),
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
    let is_original = Original::of(to_promise) == Some(Original::PromiseResolve)
        && constructor == vm.intrinsic(Intrinsic::Promise).into();
    let [on_fulfilled, on_rejected] = handlers(vm, all, &[all.into()]);

    IteratorRecord::of(vm, iterable)?.for_each(vm, |vm, value| {
        let index = add_place(vm, all)?;
        let promise = if is_original {
            promise_resolve(vm, constructor, value)?
        } else {
            vm.call(to_promise, constructor, &[value])?
        };
        all.remaining.update(|remaining| remaining + 1);

        // No program could see the handlers, nor the promise that `then` would return.
        if is_original && let Some(promise) = Promise::untouched(vm, promise) {
            let reaction = Reaction {
                on_fulfilled,
                on_rejected,
                target: index,
            };
            promise.subscribe(vm, reaction);
            return Ok(());
        }
        let own_handlers = handlers(vm, all, &[all.into(), index]);
        promise.invoke(vm, Name::then, &own_handlers).map(drop)
    })?;
    match count_down(vm, &all) {
        Some(Ok(values)) => vm.call(all.resolve, Value::UNDEFINED, &[values]).map(drop),
        Some(Err(error)) => Err(vm.throw(error)),
        None => Ok(()),
    }
}

/// Makes room for one more result, and gives its index.
fn add_place(vm: &mut Vm, all: Managed<Combination>) -> JsResult<Value> {
    let index = all.count.get();
    let Some(count) = index.checked_add(1) else {
        return Err(vm.range_error("Too many promises"));
    };
    all.count.set(count);
    let capacity = all.results.get().capacity();
    if index as usize == capacity {
        vm.check_allocation(2 * capacity * size_of::<Value>())?;
        let larger = all.results.get().resized(vm, 2 * capacity);
        all.results.set(vm, all, larger);
    }
    Ok(index.into())
}

/// What to call with a value, and with a reason. `captured` is the combination, and the index of
/// the promise unless the handlers will be called with that.
fn handlers(vm: &mut Vm, all: Managed<Combination>, captured: &[Value]) -> [Value; 2] {
    let mut recorder =
        |function: NativeFn| Value::from(NativeFunction::closure(vm, "", 1, function, captured));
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
    [on_fulfilled, on_rejected]
}

/// The element functions of the three combinators that have any.
fn record(vm: &mut Vm, args: &Args<'_>, outcome: Outcome) -> JsResult<Value> {
    let captured = args.captured(vm);
    let all = captured
        .get(0)
        .cast::<Boxed<Combination>>()
        .expect("it captures a combination");
    let index = captured.cells().get(1).map_or(args.get(1), GcCell::get);
    let index = index.as_int().expect("it is given an index") as usize;
    let results = all.results.get();
    if !results.get(index).is_hole() {
        return Ok(Value::UNDEFINED);
    }
    let (Ok(value) | Err(value)) = outcome;
    let result = if all.combinator == Combinator::AllSettled {
        describe(vm, outcome)
    } else {
        value
    };
    results.set(vm, index, result);
    match count_down(vm, &all) {
        Some(Ok(values)) => vm.call(all.resolve, Value::UNDEFINED, &[values]),
        Some(Err(error)) => vm.call(all.reject, Value::UNDEFINED, &[error]),
        None => Ok(Value::UNDEFINED),
    }
}

fn array_of_results(vm: &mut Vm, all: &Combination) -> Value {
    let array = Array::new(vm);
    for index in 0..all.count.get() as usize {
        array.push(vm, all.results.get().get(index));
    }
    array.into()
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
        Combinator::All | Combinator::AllSettled => Some(Ok(array_of_results(vm, all))),
        Combinator::Any => {
            let error = vm.new_error(
                Intrinsic::AggregateErrorPrototype,
                "All promises were rejected",
            );
            let errors = array_of_results(vm, all);
            error.add_property(vm, "errors", errors, Attributes::HIDDEN);
            Some(Err(error.into()))
        }
    }
}
