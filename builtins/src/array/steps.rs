//! The runtime functions that only `scripts` call. `RuntimeFunction` documents their arguments.

use tiderace_runtime::heap::Gc;
use tiderace_runtime::object::Array;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{copy, create, sort};

fn items(value: Value) -> Gc<Array> {
    value
        .cast()
        .expect("the script passes the array that it was given")
}

pub(crate) fn species_create(vm: &mut Vm, original: Value, length: Value) -> JsResult<Value> {
    let (original, length) = (original.to_object(vm)?, length.to_length(vm)?);
    create::species_create(vm, original, length).map(Value::from)
}

pub(crate) fn flatten_element(
    vm: &mut Vm,
    target: Value,
    next: Value,
    element: Value,
) -> JsResult<Value> {
    let (target, next) = (target.to_object(vm)?, next.to_length(vm)?);
    copy::flatten_element(vm, target, next, element, 1).map(Value::from)
}

pub(crate) fn collect_for_sort(vm: &mut Vm, object: Value, length: Value) -> JsResult<Value> {
    let (object, length) = (object.to_object(vm)?, length.to_length(vm)?);
    sort::collect(vm, object, length).map(Value::from)
}

pub(crate) fn sort_as_strings(vm: &mut Vm, array: Value, count: Value) -> JsResult<Value> {
    let count = count.to_length(vm)?;
    sort::sort_as_strings(vm, items(array), count as usize).map(|()| array)
}

pub(crate) fn store_sorted(
    vm: &mut Vm,
    object: Value,
    length: Value,
    array: Value,
) -> JsResult<Value> {
    let (target, length) = (object.to_object(vm)?, length.to_length(vm)?);
    sort::store(vm, target, length, items(array)).map(|()| object)
}
