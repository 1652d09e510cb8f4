//! The parts of `scripts/sort.js` that call no comparator.

use super::present_element;
use crate::heap::{Gc, List};
use crate::object::{Array, Object};
use crate::{JsResult, Value, Vm};

/// A new, dense array of the elements of `object`, without the holes and with every `undefined` at the end.
pub(super) fn collect(vm: &mut Vm, object: Gc<Object>, length: u64) -> JsResult<Gc<Array>> {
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
    let mut keyed: Vec<_> =
        strings.iter().zip(storage.cells()).map(|(key, cell)| (key.flat_chars(), cell.get())).collect();
    keyed.sort_by_key(|&(key, _)| key);
    storage.cells().iter().zip(keyed).for_each(|(cell, (_, item))| cell.set(item));
    Ok(())
}

/// Writes `items` back to `object`, and deletes the rest of its `length`.
pub(super) fn store(vm: &mut Vm, object: Gc<Object>, length: u64, items: Gc<Array>) -> JsResult<()> {
    (0..length).try_for_each(|index| {
        vm.poll()?;
        match u32::try_from(index).ok().and_then(|index| items.object().dense_element(index)) {
            Some(item) => object.set(vm, index, item),
            None => object.delete(vm, index),
        }
    })
}
