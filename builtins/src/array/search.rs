//! The methods that look for an element.

use std::ops::Range;

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{ElementKind, Gc, GcCell};
use tiderace_runtime::object::Object;
use tiderace_runtime::string::JsString;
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
    if let Some(storage) = storage {
        let cells = storage.cells();
        let end = cells.len().min(range.end as usize);
        let cells = cells.get(range.start as usize..end).unwrap_or_default();
        let index_at = |offset: Option<usize>| {
            offset.map_or(NOT_FOUND, |offset| (range.start + offset as u64).into())
        };
        match only_encoding(storage.kind(), wanted) {
            Some(bits) if backwards => {
                return Ok(index_at(cells.iter().rposition(|cell| cell.get() == bits)));
            }
            Some(bits) => return Ok(index_at(position_of_bits(cells, bits))),
            None => {}
        }
        if let Some(wanted) = wanted.as_string().filter(|_| !backwards) {
            return position_of_string(vm, cells, wanted).map(index_at);
        }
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
        if element.is_some_and(|element| element.strictly_equals(vm, wanted)) {
            return Ok(index.into());
        }
    }
    Ok(NOT_FOUND)
}

/// The bits that an element has in storage of `kind` exactly if it is strictly equal to `wanted`.
#[inline]
fn only_encoding(kind: ElementKind, wanted: Value) -> Option<Value> {
    let is_unique = match wanted.as_number() {
        Some(0.0) => kind == ElementKind::Int32 && wanted == Value::int(0),
        Some(number) => !number.is_nan(),
        None => wanted.as_string().is_none() && wanted.as_bigint().is_none(),
    };
    is_unique.then(|| kind.encode(wanted))
}

#[inline]
fn position_of_bits(cells: &[GcCell<Value>], wanted: Value) -> Option<usize> {
    const CHUNK: usize = 16;
    let position_in = |cells: &[GcCell<Value>]| cells.iter().position(|cell| cell.get() == wanted);
    let (chunks, rest) = cells.as_chunks::<CHUNK>();
    for (number, chunk) in chunks.iter().enumerate() {
        // This test has no branch and compares only the low halves, so it is done with vectors.
        let matches_low_half =
            |cell: &GcCell<Value>| cell.get().bits() as u32 == wanted.bits() as u32;
        let may_have_it = chunk
            .iter()
            .fold(false, |any, cell| any | matches_low_half(cell));
        if may_have_it && let Some(offset) = position_in(chunk) {
            return Some(number * CHUNK + offset);
        }
    }
    position_in(rest).map(|offset| chunks.len() * CHUNK + offset)
}

fn position_of_string(
    vm: &mut Vm,
    cells: &[GcCell<Value>],
    wanted: Gc<JsString>,
) -> JsResult<Option<usize>> {
    let length = wanted.len();
    for (index, cell) in cells.iter().enumerate() {
        if let Some(string) = cell.get().as_string()
            && string.len() == length
        {
            if string.equals(vm, wanted) {
                return Ok(Some(index));
            }
            vm.poll()?;
        }
    }
    Ok(None)
}
