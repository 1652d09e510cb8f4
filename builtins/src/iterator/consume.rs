//! The methods of `Iterator.prototype` that run an iterator to get one result.

use tiderace_runtime::function::Args;
use tiderace_runtime::object::Array;
use tiderace_runtime::ops::close_iterator;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{Callback, receiver_with, to_count};

/// The first value for which the truth of the predicate is `wanted`. Finding one closes the
/// iterator.
fn search(vm: &mut Vm, args: &Args<'_>, wanted: bool) -> JsResult<Option<Value>> {
    let (source, mut predicate) = Callback::with_receiver(vm, args)?;
    let found = predicate.find(vm, source, wanted)?;
    found
        .map(|value| close_iterator(vm, source.iterator).map(|()| value))
        .transpose()
}

pub(super) fn every(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok(search(vm, args, false)?.is_none().into())
}

pub(super) fn some(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok(search(vm, args, true)?.is_some().into())
}

pub(super) fn find(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    Ok(search(vm, args, true)?.unwrap_or_default())
}

pub(super) fn for_each(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (source, mut visitor) = Callback::with_receiver(vm, args)?;
    while visitor.step(vm, source)?.is_some() {}
    Ok(Value::UNDEFINED)
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (source, mut to_skip) = receiver_with(vm, args, |vm| match args.get(1).as_number() {
        _ if args.get(1).is_undefined() => Ok(0),
        Some(count) if count.trunc() == count => to_count(vm, count),
        _ => Err(vm.type_error(format!(
            "The number of values to skip must be an integer, not {:?}",
            args.get(1)
        ))),
    })?;
    while let Some(value) = source.step_value(vm)? {
        if to_skip == 0 && value.same_value_zero(vm, args.get(0)) {
            return close_iterator(vm, source.iterator).map(|()| Value::TRUE);
        }
        to_skip = to_skip.saturating_sub(1);
    }
    Ok(Value::FALSE)
}

pub(super) fn reduce(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (source, Callback { function, .. }) = Callback::with_receiver(vm, args)?;
    let (mut total, mut index) = (args.values.get(1).copied(), 0u64);
    source.for_each(vm, |vm, value| {
        let reduced =
            total.map(|total| vm.call(function, Value::UNDEFINED, &[total, value, index.into()]));
        (total, index) = (Some(reduced.unwrap_or(Ok(value))?), index + 1);
        Ok(())
    })?;
    total.ok_or_else(|| vm.type_error("Reduce of an empty iterator with no initial value"))
}

pub(super) fn to_array(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let ((source, ()), array) = (receiver_with(vm, args, |_| Ok(()))?, Array::new(vm));
    while let Some(value) = source.step_value(vm)? {
        array.push(vm, value);
    }
    Ok(array.into())
}
