//! The parts of `scripts/sort.js` that call no comparator.

use tiderace_runtime::heap::{Gc, List};
use tiderace_runtime::object::{Array, Object};
use tiderace_runtime::string::Chars;
use tiderace_runtime::{JsResult, Value, Vm};

use super::plain::Plain;
use super::present_element;

/// A new, dense array of the elements of `object`, without the holes and with every `undefined` at
/// the end.
pub(super) fn collect(vm: &mut Vm, object: Gc<Object>, length: u64) -> JsResult<Gc<Array>> {
    if let Some(plain) = Plain::with_length(vm, object, length) {
        let storage = plain.storage();
        let is_defined = |value: Value| !value.is_hole() && !value.is_undefined();
        if storage.cells()[..plain.len()]
            .iter()
            .all(|cell| is_defined(cell.get()))
        {
            return plain.slice(vm, 0..plain.len());
        }
    }
    let (mut items, mut undefined_count) = (List::new(), 0);
    for index in 0..length {
        match present_element(vm, object, index)? {
            Some(element) if element.is_undefined() => undefined_count += 1,
            Some(element) => items.push(vm, element),
            None => {}
        }
    }
    (0..undefined_count).for_each(|_| items.push(vm, Value::UNDEFINED));
    Ok(Array::from_values(vm, &items))
}

/// Sorts the first `count` of such `items` by their strings, each of which is made once.
pub(super) fn sort_as_strings(vm: &mut Vm, items: Gc<Array>, count: usize) -> JsResult<()> {
    if count < 2 {
        return Ok(());
    }
    let (storage, mut strings) = (items.base.elements.get(), List::with_capacity(vm, count));
    for index in 0..count {
        vm.poll()?;
        let string = storage.element(index).to_js_string(vm)?;
        string.chars(vm);
        strings.push(vm, string);
    }
    vm.check_allocation(2 * count * size_of::<Keyed<'_>>())?;
    // Untraced: `strings` and `storage` keep these alive.
    let mut keyed: Vec<(Chars<'_>, Value)> = strings
        .iter()
        .zip(storage.cells())
        .map(|(key, cell)| (key.chars(vm), cell.get()))
        .collect();
    merge_sort(vm, &mut keyed)?;
    for (cell, (_, item)) in storage.cells_mut(vm).iter().zip(keyed) {
        cell.set(item);
    }
    // Pointers in Rust's heap have not kept the strings alive.
    std::hint::black_box(&strings);
    Ok(())
}

type Keyed<'a> = (Chars<'a>, Value);

/// The library's sort cannot be stopped, so it is given only pieces of a bounded size.
fn merge_sort(vm: &mut Vm, items: &mut [Keyed<'_>]) -> JsResult<()> {
    const UNINTERRUPTED_UNITS: usize = 1 << 20;
    if items.len() < 2
        || items.iter().map(|(key, _)| key.len() + 8).sum::<usize>() <= UNINTERRUPTED_UNITS
    {
        items.sort_by_key(|&(key, _)| key);
        return vm.poll();
    }
    let middle = items.len() / 2;
    merge_sort(vm, &mut items[..middle])?;
    merge_sort(vm, &mut items[middle..])?;
    let (mut next, mut right) = (0, middle);
    let lower = items[..middle].to_vec();
    for left in lower {
        while vm
            .poll()
            .map(|()| right < items.len() && items[right].0 < left.0)?
        {
            items[next] = items[right];
            (next, right) = (next + 1, right + 1);
        }
        items[next] = left;
        next += 1;
    }
    Ok(())
}

/// Writes `items` back to `object`, and deletes the rest of its `length`.
pub(super) fn store(
    vm: &mut Vm,
    object: Gc<Object>,
    length: u64,
    items: Gc<Array>,
) -> JsResult<()> {
    if let Some(plain) = Plain::with_length(vm, object, length)
        && let Some(sorted) = Plain::with_length(vm, items.object(), length)
    {
        plain.array().set_length(0);
        return plain.append(vm, sorted);
    }
    (0..length).try_for_each(|index| {
        vm.poll()?;
        match u32::try_from(index)
            .ok()
            .and_then(|index| items.object().dense_element(index))
        {
            Some(item) => object.set(vm, index, item),
            None => object.delete(vm, index),
        }
    })
}
