//! [String iterators](https://tc39.es/ecma262/#sec-string-iterator-objects)

use crate::heap::{Gc, trace_fields};
use crate::library::Intrinsic;
use crate::object::{Instance, Payload};
use crate::string::JsString;
use crate::{JsResult, Value, Vm};

struct StringIterator {
    string: Gc<JsString>,
    position: usize,
}

trace_fields!(StringIterator { string } no_cells { position });

impl Payload for StringIterator {}

#[inline]
pub fn create_string_iterator(vm: &mut Vm, string: Gc<JsString>) -> Value {
    let prototype = vm.intrinsic(Intrinsic::StringIteratorPrototype);
    let iterator = StringIterator {
        string,
        position: 0,
    };
    Instance::new(vm, Some(prototype), iterator).into()
}

pub(crate) fn is_iterator(value: Value) -> bool {
    value.as_instance::<StringIterator>().is_some()
}

pub(crate) fn step(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    let Some(iterator) = iterator.as_instance::<StringIterator>() else {
        return Err(vm.type_error(format!("{iterator:?} is not a string iterator")));
    };
    let StringIterator { string, position } = *iterator.data();
    let Some((_, end)) = string.chars(vm).code_point_at(position) else {
        return Ok(None);
    };
    iterator.data_mut(vm).position = end;
    Ok(Some(string.substring(vm, position..end).into()))
}
