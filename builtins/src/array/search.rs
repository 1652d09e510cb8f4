//! The methods that look for an element.

use std::ops::Range;

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{ElementKind, Gc, GcCell, Values};
use tiderace_runtime::object::Object;
use tiderace_runtime::{JsResult, Value, Vm};

use super::plain::Plain;
use super::{absolute_index, array_like, present_element};

const NOT_FOUND: Value = Value::int(-1);

pub(super) fn at(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let index = absolute_index(args.get(0).to_integer_or_infinity(vm)?, length);
    index.map_or(Ok(Value::UNDEFINED), |index| object.get(vm, index))
}

/// The indices that `indexOf` and `includes` look at.
fn forward_range(vm: &mut Vm, args: &Args<'_>, length: u64) -> JsResult<Range<u64>> {
    Ok(if length == 0 {
        0
    } else {
        args.get(1).to_relative_index(vm, length, 0)?
    }..length)
}

pub(super) fn includes(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let ((object, length), wanted) = (array_like(vm, args)?, args.get(0));
    let range = forward_range(vm, args, length)?;
    let plain = Plain::with_length(vm, object, length);
    if plain.is_some() && !wanted.is_undefined() && !wanted.as_number().is_some_and(f64::is_nan) {
        return Ok((find(vm, object, range, false, wanted)? != NOT_FOUND).into());
    }
    for index in range {
        vm.poll()?;
        let element = plain.map_or_else(
            || object.get(vm, index),
            |plain| Ok(plain.get(index as usize)),
        )?;
        if element.same_value_zero(vm, wanted) {
            return Ok(Value::TRUE);
        }
    }
    Ok(Value::FALSE)
}

pub(super) fn index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let range = forward_range(vm, args, length)?;
    find(vm, object, range, false, args.get(0))
}

pub(super) fn last_index_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let last = if length > 0 && args.values.len() > 1 {
        args.get(1).to_integer_or_infinity(vm)?
    } else {
        -1.0
    };
    let end = if last < 0.0 {
        last + length as f64
    } else {
        last
    } + 1.0;
    find(vm, object, 0..length.min(end as u64), true, args.get(0))
}

/// The first index of `range`, or the last if `backwards`, whose element is strictly equal to
/// `wanted`.
#[inline(always)]
fn find(
    vm: &mut Vm,
    object: Gc<Object>,
    range: Range<u64>,
    backwards: bool,
    wanted: Value,
) -> JsResult<Value> {
    let storage = Plain::of(vm, object).map(Plain::storage);
    let has_one_encoding = |storage: &Gc<Values>| match wanted.is_number() {
        true => wanted.as_int().is_some() && storage.kind() == ElementKind::Int32,
        false => wanted.as_string().is_none() && wanted.as_bigint().is_none(),
    };
    if let Some(storage) = storage.filter(has_one_encoding) {
        let cells = storage.cells();
        let cells = cells
            .get(range.start as usize..cells.len().min(range.end as usize))
            .unwrap_or_default();
        let is_wanted = |cell: &GcCell<Value>| cell.get() == wanted;
        let found = if backwards {
            cells.iter().rposition(is_wanted)
        } else {
            cells.iter().position(is_wanted)
        };
        return Ok(found.map_or(NOT_FOUND, |offset| (range.start + offset as u64).into()));
    }
    for step in range.clone() {
        let index = if backwards {
            range.end - 1 - (step - range.start)
        } else {
            step
        };
        let element = match storage {
            Some(storage) => vm
                .poll()
                .map(|()| Some(storage.element(index as usize)).filter(|it| !it.is_hole()))?,
            None => present_element(vm, object, index)?,
        };
        let is_equal = element.is_some_and(|element| match wanted.as_string() {
            Some(wanted) => element
                .as_string()
                .is_some_and(|string| string.equals(vm, wanted)),
            None => element.strictly_equals(vm, wanted),
        });
        if is_equal {
            return Ok(index.into());
        }
    }
    Ok(NOT_FOUND)
}
