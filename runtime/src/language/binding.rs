//! [Object environments](https://tc39.es/ecma262/#sec-object-environment-records): the object of a
//! `with`, and the one that holds the `var`s which `eval` adds to a function.

use crate::feedback::AccessMode;
use crate::heap::Gc;
use crate::object::{IntoKey, Object};
use crate::string::{JsString, WellKnown};
use crate::{JsResult, Value, Vm};

pub fn declare(vm: &mut Vm, variables: Gc<Object>, name: Gc<JsString>) -> JsResult<()> {
    if variables.has_property(vm, name)? {
        Ok(())
    } else {
        variables.create_data_property(vm, name, Value::UNDEFINED)
    }
}

pub fn has(vm: &mut Vm, object: Gc<Object>, name: Gc<JsString>) -> JsResult<bool> {
    if !object.has_property(vm, name)? {
        return Ok(false);
    }
    match object.get(vm, WellKnown::Unscopables)?.as_object() {
        Some(unscopables) => Ok(!unscopables.get(vm, name)?.is_truthy()),
        None => Ok(true),
    }
}

pub fn get(
    vm: &mut Vm,
    object: Gc<Object>,
    name: Gc<JsString>,
    is_strict: bool,
) -> JsResult<Value> {
    if still_exists(vm, object, name, is_strict)? {
        object.get(vm, name)
    } else {
        Ok(Value::UNDEFINED)
    }
}

pub fn set(
    vm: &mut Vm,
    object: Gc<Object>,
    name: Gc<JsString>,
    value: Value,
    is_strict: bool,
) -> JsResult<()> {
    still_exists(vm, object, name, is_strict)?;
    let key = name.into_key(vm);
    vm.put_value(object.into(), key, value, AccessMode::Set { is_strict })
}

/// The property may have been deleted since it was found, which strict code does not forgive.
fn still_exists(
    vm: &mut Vm,
    object: Gc<Object>,
    name: Gc<JsString>,
    is_strict: bool,
) -> JsResult<bool> {
    match object.has_property(vm, name)? {
        false if is_strict => Err(vm.reference_error(format!("{name} is not defined"))),
        exists => Ok(exists),
    }
}
