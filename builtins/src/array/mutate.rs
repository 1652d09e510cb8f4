//! The methods that change an array in place.

use std::ops::Range;

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::object::Object;
use tiderace_runtime::{JsResult, Value, Vm};

use super::copy::species_slice;
use super::plain::Plain;
use super::{array_like, check_length, present_element, set_length, spliced_range};

pub(super) fn push(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if let (Some(plain), &[item]) = (Plain::of(vm, args.this), args.values)
        && plain.push_within_capacity(vm, item)
    {
        return Ok(plain.len().into());
    }
    let (object, length) = array_like(vm, args)?;
    replace(vm, object, length, length..length, args.values).map(Value::from)
}

pub(super) fn unshift(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    replace(vm, object, length, 0..0, args.values).map(Value::from)
}

pub(super) fn pop(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if let Some(plain) = Plain::of(vm, args.this) {
        return Ok(plain.pop());
    }
    let (object, length) = array_like(vm, args)?;
    remove(vm, object, length, length.saturating_sub(1))
}

pub(super) fn shift(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if let Some(plain) = Plain::of(vm, args.this) {
        return plain.shift(vm);
    }
    let (object, length) = array_like(vm, args)?;
    remove(vm, object, length, 0)
}

pub(super) fn splice(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let (range, items) = (spliced_range(vm, args, length)?, args.rest(2));
    check_length(vm, length - (range.end - range.start) + items.len() as u64)?;
    let removed = species_slice(vm, object, range.clone())?;
    replace(vm, object, length, range, items)?;
    Ok(removed)
}

/// Takes out the element at `index`, unless there are none.
#[inline(always)]
fn remove(vm: &mut Vm, object: Gc<Object>, length: u64, index: u64) -> JsResult<Value> {
    if length == 0 {
        return set_length(vm, object, 0).map(|()| Value::UNDEFINED);
    }
    let element = object.get(vm, index)?;
    replace(vm, object, length, index..index + 1, &[])?;
    Ok(element)
}

/// Puts `items` in the place of `range`, and gives the new length.
#[inline(always)]
fn replace(
    vm: &mut Vm,
    object: Gc<Object>,
    length: u64,
    range: Range<u64>,
    items: &[Value],
) -> JsResult<u64> {
    match Plain::with_length(vm, object, length).filter(|plain| plain.can_grow_by(items.len())) {
        Some(plain) => plain
            .splice(vm, range.start as usize..range.end as usize, items)
            .map(|()| plain.len() as u64),
        None => replace_by_steps(vm, object, length, range, items),
    }
}

fn replace_by_steps(
    vm: &mut Vm,
    object: Gc<Object>,
    length: u64,
    range: Range<u64>,
    items: &[Value],
) -> JsResult<u64> {
    let (tail_start, tail_length) = (range.start + items.len() as u64, length - range.end);
    let new_length = check_length(vm, tail_start + tail_length)?;
    if tail_start != range.end {
        move_elements(
            vm,
            object,
            range.end..length,
            tail_start,
            tail_start > range.end,
        )?;
    }
    (new_length..length)
        .rev()
        .try_for_each(|index| vm.poll().and_then(|()| object.delete(vm, index)))?;
    (range.start..)
        .zip(items)
        .try_for_each(|(index, &item)| object.set(vm, index, item))?;
    set_length(vm, object, new_length)?;
    Ok(new_length)
}

fn move_elements(
    vm: &mut Vm,
    object: Gc<Object>,
    from: Range<u64>,
    to: u64,
    last_first: bool,
) -> JsResult<()> {
    let count = from.end - from.start;
    for step in 0..count {
        let offset = if last_first { count - 1 - step } else { step };
        let element = present_element(vm, object, from.start + offset)?;
        set_or_delete(vm, object, to + offset, element)?;
    }
    Ok(())
}

fn set_or_delete(
    vm: &mut Vm,
    object: Gc<Object>,
    index: u64,
    element: Option<Value>,
) -> JsResult<()> {
    match element {
        Some(element) => object.set(vm, index, element),
        None => object.delete(vm, index),
    }
}

pub(super) fn copy_within(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let (to, start) = (
        args.get(0).to_relative_index(vm, length, 0)?,
        args.get(1).to_relative_index(vm, length, 0)?,
    );
    let end = args
        .get(2)
        .to_relative_index(vm, length, length)?
        .clamp(start, start + (length - to));
    match Plain::with_length(vm, object, length) {
        Some(plain) => plain
            .storage()
            .copy_within(vm, start as usize..end as usize, to as usize),
        None => move_elements(vm, object, start..end, to, start < to && to < end)?,
    }
    Ok(object.into())
}

pub(super) fn fill(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let start = args.get(1).to_relative_index(vm, length, 0)?;
    let end = args.get(2).to_relative_index(vm, length, length)?;
    if let Some(storage) = Plain::with_length(vm, object, length)
        .filter(|_| start < end)
        .map(Plain::storage)
    {
        storage.fill(vm, start as usize..end as usize, args.get(0));
    } else {
        (start..end)
            .try_for_each(|index| vm.poll().and_then(|()| object.set(vm, index, args.get(0))))?;
    }
    Ok(object.into())
}

pub(super) fn reverse(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    if let Some(plain) = Plain::of(vm, object) {
        plain.reverse(vm);
        return Ok(object.into());
    }
    for (lower, upper) in (0..length / 2).zip((0..length).rev()) {
        let (first, last) = (
            present_element(vm, object, lower)?,
            present_element(vm, object, upper)?,
        );
        if first.is_some() || last.is_some() {
            set_or_delete(vm, object, lower, last)?;
            set_or_delete(vm, object, upper, first)?;
        }
    }
    Ok(object.into())
}
