//! The methods that make a new array out of an old one.

use std::ops::Range;

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Array, MAX_DENSE_CAPACITY, Object};
use tiderace_runtime::string::WellKnown;
use tiderace_runtime::{JsResult, Value, Vm};

use super::create::{create_with, is_array, species, species_create};
use super::plain::Plain;
use super::{
    absolute_index, array_like, check_length, define_element, present_element, set_length,
    spliced_range,
};
use crate::function::require_callable;

pub(super) fn slice(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let start = args.get(0).to_relative_index(vm, length, 0)?;
    let end = args.get(1).to_relative_index(vm, length, length)?;
    species_slice(vm, object, start..end.max(start))
}

/// `range` of `object`, in a new object of its species.
pub(super) fn species_slice(vm: &mut Vm, object: Gc<Object>, range: Range<u64>) -> JsResult<Value> {
    let (constructor, count) = (species(vm, object)?, range.end - range.start);
    if let Some(plain) = Plain::of(vm, object)
        .filter(|plain| constructor.is_none() && range.end <= plain.len() as u64)
    {
        return plain
            .slice(vm, range.start as usize..range.end as usize)
            .map(Value::from);
    }
    if constructor.is_none()
        && let Some(array) = short_slice(vm, object, range.clone())
    {
        return Ok(array.into());
    }
    let result = create_with(vm, constructor, count)?;
    copy_present(vm, object, range, result, 0)?;
    set_length(vm, result, count)?;
    Ok(result.into())
}

/// A new array of a few elements that can all be read plainly, as those of `arguments` can.
#[inline]
fn short_slice(vm: &mut Vm, object: Gc<Object>, range: Range<u64>) -> Option<Gc<Array>> {
    let mut buffer = [Value::UNDEFINED; 8];
    let values = buffer.get_mut(..usize::try_from(range.end - range.start).ok()?)?;
    for (value, index) in values.iter_mut().zip(range) {
        *value = object.plain_element(u32::try_from(index).ok()?)?;
    }
    Some(Array::from_values(vm, values))
}

fn copy_present(
    vm: &mut Vm,
    source: Gc<Object>,
    range: Range<u64>,
    target: Gc<Object>,
    start: u64,
) -> JsResult<()> {
    for (from, to) in range.zip(start..) {
        if let Some(element) = present_element(vm, source, from)? {
            define_element(vm, target, to, element)?;
        }
    }
    Ok(())
}

pub(super) fn concat(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = args.this.to_object(vm)?;
    let constructor = species(vm, object)?;
    if constructor.is_none()
        && let Some(array) = concat_plain(vm, object.into(), args.values)?
    {
        return Ok(array.into());
    }
    let (result, mut length) = (create_with(vm, constructor, 0)?, 0);
    for &item in std::iter::once(&object.into()).chain(args.values) {
        let Some(source) = spreadable(vm, item)? else {
            check_length(vm, length + 1)?;
            result.create_data_property(vm, length, item)?;
            length += 1;
            continue;
        };
        let count = source.length_of_array_like(vm)?;
        check_length(vm, length + count)?;
        match (
            Plain::with_length(vm, result, length),
            Plain::of(vm, source),
        ) {
            (Some(target), Some(source))
                if constructor.is_none() && target.can_grow_by(source.len()) =>
            {
                target.append(vm, source)?;
            }
            _ => copy_present(vm, source, 0..count, result, length)?,
        }
        length += count;
    }
    set_length(vm, result, length)?;
    Ok(result.into())
}

/// `concat` with one allocation, if every item is a plain array or is plainly not spread.
#[inline]
fn concat_plain(vm: &mut Vm, first: Value, rest: &[Value]) -> JsResult<Option<Gc<Array>>> {
    let items = std::iter::once(first).chain(rest.iter().copied());
    let mut length = 0;
    for item in items.clone() {
        // A proxy fails this test too.
        if let Some(object) = item.as_object()
            && !object.surely_reads_undefined(vm, WellKnown::IsConcatSpreadable)
        {
            return Ok(None);
        }
        length += match Plain::of(vm, item) {
            Some(plain) => plain.len(),
            None if item.cast::<Array>().is_some() => return Ok(None),
            None => 1,
        };
    }
    if length > MAX_DENSE_CAPACITY {
        return Ok(None);
    }

    let result = Array::new(vm);
    result.reserve(vm, length)?;
    for item in items {
        match item.cast::<Array>() {
            Some(array) => result.append_range(vm, array, 0..array.length.get() as usize)?,
            None => result.push(vm, item),
        }
    }
    Ok(Some(result))
}

/// [IsConcatSpreadable](https://tc39.es/ecma262/#sec-isconcatspreadable)
fn spreadable(vm: &mut Vm, item: Value) -> JsResult<Option<Gc<Object>>> {
    let Some(object) = item.as_object() else {
        return Ok(None);
    };
    let flag = item.get(vm, WellKnown::IsConcatSpreadable)?;
    Ok(if flag.is_undefined() {
        is_array(vm, item)?
    } else {
        flag.is_truthy()
    }
    .then_some(object))
}

pub(super) fn flat(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let depth = if args.get(0).is_undefined() {
        1
    } else {
        args.get(0).to_length(vm)?
    };
    let result = species_create(vm, object, 0)?;
    flatten(vm, result, 0, object, length, depth)?;
    Ok(result.into())
}

/// [FlattenIntoArray](https://tc39.es/ecma262/#sec-flattenintoarray). Gives the next free index of
/// `target`.
fn flatten(
    vm: &mut Vm,
    target: Gc<Object>,
    start: u64,
    source: Gc<Object>,
    length: u64,
    depth: u64,
) -> JsResult<u64> {
    vm.check_stack()?;
    (0..length).try_fold(start, |next, index| {
        let element = present_element(vm, source, index)?;
        element.map_or(Ok(next), |element| {
            flatten_element(vm, target, next, element, depth)
        })
    })
}

/// The same for one element.
pub(super) fn flatten_element(
    vm: &mut Vm,
    target: Gc<Object>,
    next: u64,
    element: Value,
    depth: u64,
) -> JsResult<u64> {
    if depth > 0 && is_array(vm, element)? {
        let source = element.to_object(vm)?;
        let length = source.length_of_array_like(vm)?;
        return flatten(vm, target, next, source, length, depth - 1);
    }
    define_element(vm, target, next, element)?;
    check_length(vm, next + 1)
}

/// A new array without holes.
fn tabulate(
    vm: &mut Vm,
    length: u64,
    element: impl Fn(&mut Vm, u64) -> JsResult<Value>,
) -> JsResult<Value> {
    let result = create_with(vm, None, length)?;
    for index in 0..length {
        vm.poll()?;
        let element = element(vm, index)?;
        result.create_data_property(vm, index, element)?;
    }
    Ok(result.into())
}

pub(super) fn to_reversed(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    if let Some(plain) = Plain::of(vm, object) {
        let copy = plain.filled_copy(vm)?;
        copy.reverse(vm);
        return Ok(copy.array().into());
    }
    tabulate(vm, length, |vm, index| object.get(vm, length - 1 - index))
}

pub(super) fn to_sorted(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if !args.get(0).is_undefined() {
        require_callable(vm, args.get(0))?;
    }
    let (object, length) = array_like(vm, args)?;
    let copy = match Plain::of(vm, object) {
        Some(plain) => plain.filled_copy(vm)?.array().into(),
        None => tabulate(vm, length, |vm, index| object.get(vm, index))?,
    };
    let sort = vm.intrinsic(Intrinsic::ArraySort);
    vm.call(sort.into(), copy, &[args.get(0)])
}

pub(super) fn to_spliced(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let (removed, items) = (spliced_range(vm, args, length)?, args.rest(2));
    let inserted = removed.start..removed.start + items.len() as u64;
    let new_length = check_length(vm, inserted.end + (length - removed.end))?;
    if let Some(plain) = Plain::with_length(vm, object, length)
        && plain.can_grow_by(items.len())
    {
        let copy = plain.filled_copy(vm)?;
        copy.splice(vm, removed.start as usize..removed.end as usize, items)?;
        return Ok(copy.array().into());
    }
    tabulate(vm, new_length, |vm, index| match index {
        _ if index < inserted.start => object.get(vm, index),
        _ if index < inserted.end => Ok(items[(index - inserted.start) as usize]),
        _ => object.get(vm, index - inserted.end + removed.end),
    })
}

pub(super) fn with(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, length) = array_like(vm, args)?;
    let relative = args.get(0).to_integer_or_infinity(vm)?;
    let Some(replaced) = absolute_index(relative, length) else {
        return Err(vm.range_error(format!("Invalid index: {:?}", Value::number(relative))));
    };
    if let Some(plain) = Plain::with_length(vm, object, length) {
        let copy = plain.filled_copy(vm)?;
        copy.storage()
            .set_element(vm, replaced as usize, args.get(1));
        return Ok(copy.array().into());
    }
    tabulate(vm, length, |vm, index| {
        if index == replaced {
            Ok(args.get(1))
        } else {
            object.get(vm, index)
        }
    })
}
