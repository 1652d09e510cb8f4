//! [Map iterators](https://tc39.es/ecma262/#sec-map-iterator-objects) and set iterators.

use super::{IterationKind, NativeIterator};
use crate::heap::{Gc, trace_fields};
use crate::library::Intrinsic;
use crate::object::keyed::{Collection, Cursor};
use crate::object::{Array, Instance, Payload};
use crate::ops::IteratorRecord;
use crate::{JsResult, Value, Vm};

struct KeyedIterator<const IS_MAP: bool> {
    /// `None` once it is done.
    collection: Option<Collection<IS_MAP, false>>,
    cursor: Cursor,
    kind: IterationKind,
}

trace_fields! {
    impl[const IS_MAP: bool] KeyedIterator<IS_MAP> { collection }
    no_cells { cursor, kind }
}

impl<const IS_MAP: bool> Payload for KeyedIterator<IS_MAP> {}

pub fn create_keyed_iterator<const IS_MAP: bool>(
    vm: &mut Vm,
    collection: Collection<IS_MAP, false>,
    kind: IterationKind,
) -> Value {
    let prototype = vm.intrinsic(if IS_MAP {
        Intrinsic::MapIteratorPrototype
    } else {
        Intrinsic::SetIteratorPrototype
    });
    let iterator = KeyedIterator {
        collection: Some(collection),
        cursor: Cursor::default(),
        kind,
    };
    Instance::new(vm, Some(prototype), iterator).into()
}

pub(crate) fn is_iterator<const IS_MAP: bool>(value: Value) -> bool {
    value.as_instance::<KeyedIterator<IS_MAP>>().is_some()
}

#[inline]
pub(crate) fn step<const IS_MAP: bool>(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    let Some(iterator) = iterator.as_instance::<KeyedIterator<IS_MAP>>() else {
        return Err(vm.type_error(format!(
            "{iterator:?} is not a {} iterator",
            if IS_MAP { "map" } else { "set" }
        )));
    };
    let mut state = iterator.data_mut(vm);
    let entry = state
        .collection
        .and_then(|collection| collection.advance(&mut state.cursor));
    let Some((key, value)) = entry else {
        state.collection = None;
        return Ok(None);
    };
    let kind = state.kind;
    drop(state);

    Ok(Some(item_of(vm, kind, key, value)))
}

#[inline]
fn item_of(vm: &mut Vm, kind: IterationKind, key: Value, value: Value) -> Value {
    match kind {
        IterationKind::Keys => key,
        IterationKind::Values => value,
        IterationKind::Entries => Array::from_values(vm, &[key, value]).into(),
    }
}

/// Appends the rest of a map or a set to a new array, if that is what `record` steps through with
/// the original `next`. Otherwise it does nothing, and says so.
pub(crate) fn drain_collection(
    vm: &mut Vm,
    record: IteratorRecord,
    array: Gc<Array>,
) -> JsResult<bool> {
    match NativeIterator::with_next(record.next) {
        Some(NativeIterator::Map) => drain::<true>(vm, record.iterator.into(), array),
        Some(NativeIterator::Set) => drain::<false>(vm, record.iterator.into(), array),
        _ => Ok(false),
    }
}

fn drain<const IS_MAP: bool>(vm: &mut Vm, iterator: Value, array: Gc<Array>) -> JsResult<bool> {
    let Some(iterator) = iterator.as_instance::<KeyedIterator<IS_MAP>>() else {
        return Ok(false);
    };
    let KeyedIterator {
        collection,
        mut cursor,
        kind,
    } = *iterator.data();
    let Some(collection) = collection else {
        return Ok(true);
    };
    iterator.data_mut(vm).collection = None;
    array.reserve_more(vm, collection.most_remaining(cursor))?;
    while let Some((key, value)) = collection.advance(&mut cursor) {
        vm.poll()?;
        let item = item_of(vm, kind, key, value);
        array.append(vm, item)?;
    }
    Ok(true)
}

/// What `value` has still to visit, if it is an iterator over a map or a set. It does not move.
pub fn remaining_entries<const IS_MAP: bool>(
    value: Value,
) -> Option<(IterationKind, impl Iterator<Item = (Value, Value)>)> {
    let KeyedIterator {
        collection,
        mut cursor,
        kind,
    } = *value.as_instance::<KeyedIterator<IS_MAP>>()?.data();
    Some((
        kind,
        std::iter::from_fn(move || collection?.advance(&mut cursor)),
    ))
}
