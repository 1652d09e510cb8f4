//! What `for-in`, `for-of` and array patterns need besides ordinary operations.

use crate::feedback::Query;
use crate::heap::Gc;
use crate::iterator::array_iterator_at;
use crate::object::{Array, Object};
use crate::{JsResult, Value, Vm, ops};

pub fn for_in_keys(vm: &mut Vm, subject: Value) -> JsResult<Value> {
    Ok(if subject.is_nullish() {
        Array::new(vm)
    } else {
        subject.to_object(vm)?.for_in_keys(vm)?
    }
    .into())
}

pub fn for_in_has(vm: &mut Vm, subject: Value, key: Value) -> JsResult<bool> {
    if let Some(answer) = vm.look_up(Query::Has, subject, key) {
        return Ok(answer == Value::TRUE);
    }
    let key = key.to_property_key(vm)?;
    let mut next = Some(subject.to_object(vm)?);
    // Enumeration does not use [[HasProperty]], which a proxy would see.
    while let Some(object) = next {
        if object.get_own_property(vm, key)?.is_some() {
            return Ok(true);
        }
        vm.poll()?;
        next = object.get_prototype_of(vm)?;
    }
    Ok(false)
}

pub fn close(vm: &mut Vm, iterator: Gc<Object>, quietly: bool) -> JsResult<()> {
    ops::close_iterator(vm, iterator).or_else(|throw| {
        if quietly {
            vm.catch(throw).map(drop)
        } else {
            Err(throw)
        }
    })
}

/// Makes the iterator that was done without, since a `return` method may want to see it.
pub fn close_array(
    vm: &mut Vm,
    array: Gc<Object>,
    next_index: Value,
    quietly: bool,
) -> JsResult<()> {
    let next_index = next_index.to_number(vm)? as u64;
    let iterator = array_iterator_at(vm, array, next_index);
    close(vm, iterator, quietly)
}
