//! Property descriptors as a program sees them: as objects.

use crate::heap::Gc;
use crate::object::{Attributes, Object, PropertyDescriptor};
use crate::ops::require_object;
use crate::string::Name;
use crate::{JsResult, Value, Vm};

/// [ToPropertyDescriptor](https://tc39.es/ecma262/#sec-topropertydescriptor)
pub fn to_property_descriptor(vm: &mut Vm, value: Value) -> JsResult<PropertyDescriptor> {
    let object = require_object(vm, value, "A property descriptor")?;
    let descriptor = PropertyDescriptor {
        enumerable: field(vm, object, Name::enumerable)?.map(Value::is_truthy),
        configurable: field(vm, object, Name::configurable)?.map(Value::is_truthy),
        value: field(vm, object, Name::value)?,
        writable: field(vm, object, Name::writable)?.map(Value::is_truthy),
        getter: accessor_field(vm, object, Name::get)?,
        setter: accessor_field(vm, object, Name::set)?,
    };
    if descriptor.is_accessor() && descriptor.is_data() {
        return Err(vm.type_error(
            "A property descriptor cannot have both accessors and a value or writable attribute",
        ));
    }
    Ok(descriptor)
}

fn field(vm: &mut Vm, object: Gc<Object>, field_name: Name) -> JsResult<Option<Value>> {
    object
        .has_property(vm, field_name)?
        .then(|| object.get(vm, field_name))
        .transpose()
}

fn accessor_field(vm: &mut Vm, object: Gc<Object>, field_name: Name) -> JsResult<Option<Value>> {
    match field(vm, object, field_name)? {
        Some(function) if !function.is_callable() && !function.is_undefined() => {
            Err(vm.not_callable(function))
        }
        function => Ok(function),
    }
}

/// [FromPropertyDescriptor](https://tc39.es/ecma262/#sec-frompropertydescriptor)
pub fn from_property_descriptor(vm: &mut Vm, descriptor: PropertyDescriptor) -> Value {
    let object = Object::new(vm);
    for (field_name, value) in [
        (Name::value, descriptor.value),
        (Name::writable, descriptor.writable.map(Value::from)),
        (Name::get, descriptor.getter),
        (Name::set, descriptor.setter),
        (Name::enumerable, descriptor.enumerable.map(Value::from)),
        (Name::configurable, descriptor.configurable.map(Value::from)),
    ] {
        if let Some(value) = value {
            object.add_property(vm, field_name, value, Attributes::ALL);
        }
    }
    object.into()
}
