//! The objects that wrap primitives.

use crate::feedback::shape_of;
use crate::heap::{Gc, List, trace_fields};
use crate::object::{
    Attributes, Class, Exotic, Instance, Object, Payload, Property, PropertyDescriptor, PropertyKey,
};
use crate::string::{JsString, Name};
use crate::{JsResult, Value, Vm};

struct Wrapper(Value);

trace_fields!(Wrapper { 0 });

impl Payload for Wrapper {}

struct StringWrapper(Gc<JsString>);

trace_fields!(StringWrapper { 0 });

impl Payload for StringWrapper {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&StringExotic);
}

/// `primitive` is neither `undefined` nor `null`. The prototype is that of its type, unless one is
/// given.
pub fn wrap_primitive(vm: &mut Vm, primitive: Value, prototype: Option<Gc<Object>>) -> Gc<Object> {
    let prototype = prototype.or_else(|| match vm.shape(shape_of(primitive)).class {
        Class::Primitive(prototype) => Some(vm.intrinsic(prototype)),
        _ => None,
    });
    let Some(string) = primitive.as_string() else {
        return Instance::new(vm, prototype, Wrapper(primitive)).object();
    };
    let wrapper = Instance::new(vm, prototype, StringWrapper(string)).object();
    wrapper.add_property(vm, Name::length, string.length.into(), Attributes::NONE);
    wrapper
}

/// The primitive inside a wrapper. Any other value is its own result.
#[inline]
pub fn unwrap_primitive(value: Value) -> Value {
    let string = || {
        value
            .as_instance::<StringWrapper>()
            .map(|wrapper| wrapper.data().0.into())
    };
    value
        .as_instance::<Wrapper>()
        .map(|wrapper| wrapper.data().0)
        .or_else(string)
        .unwrap_or(value)
}

/// [String exotic objects](https://tc39.es/ecma262/#sec-string-exotic-objects)
struct StringExotic;

fn code_unit_property(vm: &mut Vm, object: Gc<Object>, key: PropertyKey) -> Option<Property> {
    let unit = unwrap_primitive(object.into())
        .as_string()?
        .chars(vm)
        .get(key.as_index()? as usize)?;
    Some(Property::data(
        JsString::from_unit(vm, unit).into(),
        Attributes::ENUMERABLE,
    ))
}

impl Exotic for StringExotic {
    fn intercepts(&self, _: &mut Vm, key: PropertyKey) -> bool {
        key.as_index().is_some()
    }

    fn get_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        Ok(code_unit_property(vm, object, key)
            .or_else(|| object.ordinary_get_own_property(vm, key)))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        object: Gc<Object>,
        key: PropertyKey,
        descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        match code_unit_property(vm, object, key) {
            Some(current) => Ok(descriptor.is_compatible(vm, false, Some(current))),
            None => object.ordinary_define_own_property(vm, key, descriptor),
        }
    }

    fn own_keys(&self, vm: &mut Vm, object: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let length = unwrap_primitive(object.into())
            .as_string()
            .map_or(0, |string| string.len());
        object.indices_and_own_keys(vm, length)
    }
}
