//! [Array iterator objects](https://tc39.es/ecma262/#sec-array-iterator-objects), which serve typed
//! arrays too.

use super::IterationKind;
use crate::heap::{Gc, trace_fields};
use crate::library::Intrinsic;
use crate::object::{Array, Instance, Object, Payload, TypedArray};
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy)]
struct ArrayIterator {
    /// `None` once it is done.
    array: Option<Gc<Object>>,
    next_index: u64,
    kind: IterationKind,
}

trace_fields!(ArrayIterator { array } no_cells { next_index, kind });

impl Payload for ArrayIterator {}

impl ArrayIterator {
    #[inline]
    fn create(self, vm: &mut Vm) -> Gc<Object> {
        let prototype = vm.intrinsic(Intrinsic::ArrayIteratorPrototype);
        Instance::new(vm, Some(prototype), self).object()
    }
}

/// [CreateArrayIterator](https://tc39.es/ecma262/#sec-createarrayiterator)
#[inline]
pub fn create_array_iterator(vm: &mut Vm, array: Gc<Object>, kind: IterationKind) -> Gc<Object> {
    ArrayIterator {
        array: Some(array),
        next_index: 0,
        kind,
    }
    .create(vm)
}

/// An iterator over the values of `array` that has got as far as `next_index`.
pub(crate) fn array_iterator_at(vm: &mut Vm, array: Gc<Object>, next_index: u64) -> Gc<Object> {
    ArrayIterator {
        array: Some(array),
        next_index,
        kind: IterationKind::Values,
    }
    .create(vm)
}

#[inline]
pub(crate) fn steps_plainly(vm: &Vm, iterator: Value) -> bool {
    let Some(iterator) = iterator.as_instance::<ArrayIterator>() else {
        return false;
    };
    let ArrayIterator {
        array,
        next_index,
        kind,
    } = *iterator.data();
    array.is_none_or(|object| match object.as_array() {
        Some(array) => {
            let reads_nothing =
                kind == IterationKind::Keys || next_index >= array.length.get().into();
            reads_nothing || object.dense_element(next_index as u32).is_some()
        }
        None => object.cast::<TypedArray>().is_some_and(|typed| {
            typed.has_fixed_element(vm, next_index as usize) || typed.length().is_some()
        }),
    })
}

#[inline]
fn element(vm: &mut Vm, array: Gc<Object>, index: u64) -> JsResult<Value> {
    let plain = match array.cast::<TypedArray>() {
        Some(typed) => typed.element(vm, index as usize),
        None => array
            .as_array()
            .and_then(|_| array.dense_element(index as u32)),
    };
    plain.map_or_else(|| array.get(vm, index), Ok)
}

#[inline]
pub(crate) fn step(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    match next_fixed_number(vm, iterator) {
        Some(number) => Ok(Some(number)),
        None => step_fully(vm, iterator),
    }
}

/// The usual step through a typed array, which needs no look at its buffer.
#[inline(always)]
fn next_fixed_number(vm: &mut Vm, iterator: Value) -> Option<Value> {
    let iterator = iterator.as_instance::<ArrayIterator>()?;
    // A copy of the whole state would wait for the store that the last step has made.
    let state = iterator.data();
    let typed = state.array?.cast::<TypedArray>()?;
    if state.kind != IterationKind::Values {
        return None;
    }
    let number = typed.fixed_number(vm, state.next_index as usize)?;
    drop(state);
    iterator.data_mut(vm).next_index += 1;
    Some(number)
}

#[inline(never)]
fn step_fully(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    let Some(iterator) = iterator.as_instance::<ArrayIterator>() else {
        return Err(vm.type_error(format!("{iterator:?} is not an array iterator")));
    };
    let ArrayIterator {
        array,
        next_index: index,
        kind,
    } = *iterator.data();
    let Some(array) = array else { return Ok(None) };
    let length = match array.cast::<TypedArray>() {
        Some(typed) => typed
            .length()
            .ok_or_else(|| vm.type_error("The typed array is detached or out of bounds"))?
            as u64,
        None => array.length_of_array_like(vm)?,
    };
    if index >= length {
        iterator.data_mut(vm).array = None;
        return Ok(None);
    }
    iterator.data_mut(vm).next_index = index + 1;
    let value = match kind {
        IterationKind::Keys => index.into(),
        IterationKind::Values => element(vm, array, index)?,
        IterationKind::Entries => {
            let element = element(vm, array, index)?;
            Array::from_values(vm, &[index.into(), element]).into()
        }
    };
    Ok(Some(value))
}
