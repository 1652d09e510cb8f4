//! The methods that look for an element.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::object::TypedArray;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{absolute_index, start_index, with_length};

const NOT_FOUND: Value = Value::int(-1);

pub(super) fn at(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (array, length) = with_length(vm, args.this)?;
    let index = absolute_index(vm, args.get(0), length)?.filter(|&index| index < length);
    Ok(index
        .and_then(|index| array.element(vm, index))
        .unwrap_or_default())
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let found = find_forwards(vm, args, |vm, element| {
        element.unwrap_or_default().same_value_zero(vm, args.get(0))
    })?;
    Ok((found != NOT_FOUND).into())
}

pub(super) fn index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    find_forwards(vm, args, equals(args.get(0)))
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (array, length) = with_length(vm, args.this)?;
    let last = if length > 0 && args.values.len() > 1 {
        args.get(1)
    } else {
        Value::int(-1)
    };
    let end =
        absolute_index(vm, last, length)?.map_or(0, |last| last.saturating_add(1).min(length));
    find(vm, array, (0..end).rev(), equals(args.get(0)))
}

/// A test of an element, which is missing if the array has shrunk.
trait Test: Fn(&mut Vm, Option<Value>) -> bool {}

impl<F: Fn(&mut Vm, Option<Value>) -> bool> Test for F {}

fn equals(wanted: Value) -> impl Test {
    move |vm: &mut Vm, element: Option<Value>| {
        element.is_some_and(|element| element.strictly_equals(vm, wanted))
    }
}

fn find_forwards(vm: &mut Vm, args: &Args<'_>, test: impl Test) -> JsResult<Value> {
    let (array, length) = with_length(vm, args.this)?;
    let start = if length == 0 {
        0
    } else {
        start_index(vm, args.get(1), length)?
    };
    find(vm, array, start..length, test)
}

fn find(
    vm: &mut Vm,
    array: Gc<TypedArray>,
    indices: impl Iterator<Item = usize>,
    test: impl Test,
) -> JsResult<Value> {
    for index in indices {
        vm.poll()?;
        let element = array.element(vm, index);
        if test(vm, element) {
            return Ok(index.into());
        }
    }
    Ok(NOT_FOUND)
}
