//! Property descriptors as a program sees them: as objects.

use std::rc::Rc;

use crate::feedback::resolve_inherited;
use crate::heap::{Gc, Managed};
use crate::library::Intrinsic;
use crate::object::{Attributes, IntoKey, Object, Property, PropertyDescriptor, Shape, Watch};
use crate::ops::require_object;
use crate::realm::CommonShape;
use crate::string::Name;
use crate::{JsResult, Value, Vm};

/// In the order in which they are read.
const FIELDS: [Name; 6] = [
    Name::enumerable,
    Name::configurable,
    Name::value,
    Name::writable,
    Name::get,
    Name::set,
];

/// [ToPropertyDescriptor](https://tc39.es/ecma262/#sec-topropertydescriptor)
pub fn to_property_descriptor(vm: &mut Vm, value: Value) -> JsResult<PropertyDescriptor> {
    let object = require_object(vm, value, "A property descriptor")?;
    let shape = object.shape(vm);
    let descriptor = if shape.is_literal_like && inherits_no_fields(vm) {
        let fields = own_fields(vm, object, shape);
        read_fields(vm, |_, index| Ok(fields[index]))?
    } else {
        read_fields(vm, |vm, index| field(vm, object, FIELDS[index]))?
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

/// `read` takes an index into `FIELDS`.
#[inline(always)]
fn read_fields(
    vm: &mut Vm,
    read: impl Fn(&mut Vm, usize) -> JsResult<Option<Value>>,
) -> JsResult<PropertyDescriptor> {
    let read_function = |vm: &mut Vm, index| match read(vm, index)? {
        Some(function) if !function.is_callable() && !function.is_undefined() => {
            Err(vm.not_callable(function))
        }
        function => Ok(function),
    };
    Ok(PropertyDescriptor {
        enumerable: read(vm, 0)?.map(Value::is_truthy),
        configurable: read(vm, 1)?.map(Value::is_truthy),
        value: read(vm, 2)?,
        writable: read(vm, 3)?.map(Value::is_truthy),
        getter: read_function(vm, 4)?,
        setter: read_function(vm, 5)?,
    })
}

/// The values of `FIELDS` in an object that has only data properties.
#[inline]
fn own_fields(vm: &Vm, object: Gc<Object>, shape: Managed<Shape>) -> [Option<Value>; FIELDS.len()] {
    let mut values = [None; FIELDS.len()];
    for index in 0..shape.slot_count() {
        let (key, _, location) = shape.property_at(index);
        if let Some(field) = FIELDS.iter().position(|&which| key.is(vm, which)) {
            values[field] = Some(object.load(location));
        }
    }
    values
}

#[inline]
fn inherits_no_fields(vm: &mut Vm) -> bool {
    if let Some(watch) = &vm.object_caches.no_inherited_descriptor_fields {
        return watch.holds();
    }
    let watch = watch_inherited_fields(vm);
    let cache = &mut vm.object_caches.no_inherited_descriptor_fields;
    cache.insert(watch).holds()
}

#[cold]
fn watch_inherited_fields(vm: &mut Vm) -> Rc<Watch> {
    let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
    let watch = Watch::new();
    for which in FIELDS {
        let key = which.into_key(vm);
        let is_missing = prototype.find_named(vm, key).is_none();
        match resolve_inherited(vm, prototype, key) {
            Some((_, absence)) if is_missing => absence.add_dependent(&watch),
            _ => watch.fire(),
        }
    }
    watch
}

/// The shape of a complete descriptor that begins with these two fields.
pub(crate) fn descriptor_shape(vm: &mut Vm, [first, second]: [Name; 2]) -> Managed<Shape> {
    let keys =
        [first, second, Name::enumerable, Name::configurable].map(|which| which.into_key(vm));
    vm.literal_shape(&keys)
}

impl Property {
    /// The object that describes it to a program.
    pub fn to_descriptor_object(self, vm: &mut Vm) -> Value {
        let (shape, first, second) = if self.is_accessor() {
            (
                CommonShape::AccessorDescriptor,
                self.getter(),
                self.setter(),
            )
        } else {
            (
                CommonShape::DataDescriptor,
                self.value,
                self.is_writable().into(),
            )
        };
        let shape = vm.common_shape(shape);
        let values = [
            first,
            second,
            self.is_enumerable().into(),
            self.is_configurable().into(),
        ];
        Object::with_values(vm, shape, &values).into()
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
