//! [String iterators](https://tc39.es/ecma262/#sec-string-iterator-objects)

use super::{code_point_at, this_string};
use crate::builtins::{Intrinsic, Member, Spec};
use crate::function::Args;
use crate::heap::Gc;
use crate::object::{Instance, Payload};
use crate::string::JsString;
use crate::{JsResult, Value, Vm, trace_fields};

pub(crate) static PROTOTYPE: Spec = Spec::object(&[
    Member::method("next", 0, |vm, args| vm.step_result(args.this, step)),
    Member::tag("String Iterator"),
])
.inherits(Some(Intrinsic::IteratorPrototype));

struct StringIterator {
    string: Gc<JsString>,
    position: usize,
}

trace_fields!(StringIterator { string });

impl Payload for StringIterator {}

pub(super) fn create(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let string = this_string(vm, args)?;
    let prototype = vm.intrinsic(Intrinsic::StringIteratorPrototype);
    Ok(Instance::new(
        vm,
        Some(prototype),
        StringIterator {
            string,
            position: 0,
        },
    )
    .into())
}

pub(crate) fn is_iterator(value: Value) -> bool {
    value.as_instance::<StringIterator>().is_some()
}

pub(crate) fn step(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    let Some(iterator) = iterator.as_instance::<StringIterator>() else {
        return Err(vm.type_error(format!("{iterator:?} is not a string iterator")));
    };
    let StringIterator { string, position } = *iterator.data();
    let Some((_, end)) = code_point_at(string.chars(vm), position) else {
        return Ok(None);
    };
    iterator.data_mut(vm).position = end;
    Ok(Some(string.substring(vm, position..end).into()))
}
