//! [Async-from-sync iterators](https://tc39.es/ecma262/#sec-async-from-sync-iterator-objects),
//! which no program sees.

use tiderace_frontend::tree::ResumeMode;
use tiderace_runtime::function::{Args, NativeFn, NativeFunction};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Instance, Payload};
use tiderace_runtime::ops::{
    IteratorRecord, close_iterator, close_iterator_throwing, require_object,
};
use tiderace_runtime::promise::{Promise, Reaction};
use tiderace_runtime::string::{Name, WellKnown};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use crate::{Member, Spec};

pub(crate) static PROTOTYPE: Spec = Spec::object(&[
    Member::method("next", 1, |vm, args| request(vm, args, ResumeMode::Next)),
    Member::method("return", 1, |vm, args| {
        request(vm, args, ResumeMode::Return)
    }),
    Member::method("throw", 1, |vm, args| request(vm, args, ResumeMode::Throw)),
])
.inherits(None);

struct FromSync(IteratorRecord);

trace_fields!(FromSync { 0 });

impl Payload for FromSync {}

/// The iterator of [GetIterator](https://tc39.es/ecma262/#sec-getiterator) for `for await` and an
/// async `yield*`.
pub(crate) fn async_iterator_of(vm: &mut Vm, iterable: Value) -> JsResult<Value> {
    if let Some(method) = iterable.get_method(vm, WellKnown::AsyncIterator)? {
        let iterator = vm.call(method, iterable, &[])?;
        return require_object(vm, iterator, "An async iterator").map(Value::from);
    }
    let record = IteratorRecord::of(vm, iterable)?;
    let prototype = vm.intrinsic(Intrinsic::AsyncFromSyncIteratorPrototype);
    Ok(Instance::new(vm, Some(prototype), FromSync(record)).into())
}

fn request(vm: &mut Vm, args: &Args<'_>, mode: ResumeMode) -> JsResult<Value> {
    let record = args
        .this_instance::<FromSync>(vm, "wrapped iterator")?
        .data()
        .0;
    let promise = Promise::pending(vm);
    forward(vm, record, mode, args, promise).or_else(|throw| promise.complete(vm, Err(throw)))?;
    Ok(promise.into())
}

fn forward(
    vm: &mut Vm,
    record: IteratorRecord,
    mode: ResumeMode,
    args: &Args<'_>,
    promise: Promise,
) -> JsResult<()> {
    let iterator = Value::from(record.iterator);
    let method = match mode {
        ResumeMode::Next => Some(record.next),
        ResumeMode::Throw => iterator.get_method(vm, Name::throw)?,
        ResumeMode::Return => iterator.get_method(vm, Name::r#return)?,
    };
    let Some(method) = method else {
        if mode == ResumeMode::Throw {
            close_iterator(vm, record.iterator)?;
            return Err(vm.type_error("The iterator does not provide a 'throw' method"));
        }
        let result = vm.iterator_result(args.get(0), true);
        return promise.resolve(vm, result);
    };
    let result = vm.call(method, iterator, args.values)?;
    require_object(vm, result, "An iterator's result")?;

    // AsyncFromSyncIteratorContinuation
    let is_done = result.get(vm, Name::done)?.is_truthy();
    let value = result.get(vm, Name::value)?;
    let closes = !is_done && mode != ResumeMode::Return;
    let wrapper = Promise::of(vm, value).map_err(|throw| {
        if closes {
            close_iterator_throwing(vm, record.iterator, throw)
        } else {
            throw
        }
    })?;
    let unwrap: NativeFn =
        |vm, args| Ok(vm.iterator_result(args.get(0), args.captured(vm).get(0).is_truthy()));
    let on_fulfilled = NativeFunction::closure(vm, "", 1, unwrap, &[is_done.into()]).into();
    let on_rejected = if closes {
        NativeFunction::closure(vm, "", 1, close, &[iterator]).into()
    } else {
        Value::UNDEFINED
    };
    wrapper.subscribe(
        vm,
        Reaction {
            on_fulfilled,
            on_rejected,
            target: promise.into(),
        },
    );
    Ok(())
}

fn close(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (iterator, throw) = (
        args.captured(vm).get(0).to_object(vm)?,
        vm.throw(args.get(0)),
    );
    Err(close_iterator_throwing(vm, iterator, throw))
}
