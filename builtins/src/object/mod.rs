//! [The Object constructor](https://tc39.es/ecma262/#sec-object-constructor).

mod listing;
mod prototype;

pub(super) use listing::array_of_keys;
pub use listing::group_by;
pub(super) use prototype::{PROTOTYPE, to_string};

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, List};
use tiderace_runtime::library::Builtin;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{
    IntegrityLevel, Object, PropertyDescriptor, PropertyKey, for_each_enumerable,
    to_property_descriptor,
};
use tiderace_runtime::ops::require_object;
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::{Member, Spec};

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "Object",
    1,
    construct,
    Intrinsic::ObjectPrototype,
    &[
        Member::method("assign", 2, listing::assign),
        Member::method("create", 2, create),
        Member::method("defineProperties", 2, |vm, args| {
            define_properties(vm, args.get(0), args.get(1))
        }),
        Member::method("defineProperty", 3, define_property),
        Member::method("entries", 1, listing::entries),
        Member::method("freeze", 1, |vm, args| {
            lock(vm, args.get(0), IntegrityLevel::Frozen)
        }),
        Member::method("fromEntries", 1, listing::from_entries),
        Member::method("getOwnPropertyDescriptor", 2, get_own_property_descriptor),
        Member::method("getOwnPropertyDescriptors", 1, get_own_property_descriptors),
        Member::method("getOwnPropertyNames", 1, |vm, args| {
            listing::own_keys(vm, args.get(0), false)
        }),
        Member::method("getOwnPropertySymbols", 1, |vm, args| {
            listing::own_keys(vm, args.get(0), true)
        }),
        Member::method("getPrototypeOf", 1, |vm, args| {
            prototype_of(vm, args.get(0))
        }),
        Member::method("groupBy", 2, listing::group_into_object),
        Member::method("hasOwn", 2, has_own).inlined_as(Builtin::ObjectHasOwn),
        Member::method("is", 2, |vm, args| {
            Ok(args.get(0).same_value(vm, args.get(1)).into())
        }),
        Member::method("isExtensible", 1, is_extensible),
        Member::method("isFrozen", 1, |vm, args| {
            is_locked(vm, args.get(0), IntegrityLevel::Frozen)
        }),
        Member::method("isSealed", 1, |vm, args| {
            is_locked(vm, args.get(0), IntegrityLevel::Sealed)
        }),
        Member::method("keys", 1, listing::keys),
        Member::method("preventExtensions", 1, prevent_extensions),
        Member::method("seal", 1, |vm, args| {
            lock(vm, args.get(0), IntegrityLevel::Sealed)
        }),
        Member::method("setPrototypeOf", 2, set_prototype_of),
        Member::method("values", 1, listing::values),
    ],
);

/// An object or `null`.
pub(super) fn require_prototype(vm: &mut Vm, value: Value) -> JsResult<Option<Gc<Object>>> {
    match value.is_object() || value.is_null() {
        true => Ok(value.as_object()),
        false => Err(vm.type_error(format!(
            "A prototype must be an object or null, not {value:?}"
        ))),
    }
}

pub(super) fn prototype_of(vm: &mut Vm, value: Value) -> JsResult<Value> {
    Ok(value
        .to_object(vm)?
        .get_prototype_of(vm)?
        .map_or(Value::NULL, Value::from))
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if args
        .new_target
        .as_object()
        .is_some_and(|target| target != args.callee)
    {
        let prototype = args.new_prototype(vm, Intrinsic::ObjectPrototype)?;
        return Ok(Object::with_prototype(vm, Some(prototype)).into());
    }
    Ok(if args.get(0).is_nullish() {
        Object::new(vm)
    } else {
        args.get(0).to_object(vm)?
    }
    .into())
}

fn create(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let prototype = require_prototype(vm, args.get(0))?;
    let object = Object::with_prototype(vm, prototype).into();
    if args.get(1).is_undefined() {
        Ok(object)
    } else {
        define_properties(vm, object, args.get(1))
    }
}

/// A property that has been read and is yet to be defined.
struct Pending {
    key: PropertyKey,
    descriptor: PropertyDescriptor,
}

trace_fields!(Pending { key, descriptor });

/// [ObjectDefineProperties](https://tc39.es/ecma262/#sec-objectdefineproperties)
fn define_properties(vm: &mut Vm, target: Value, properties: Value) -> JsResult<Value> {
    let object = require_object(vm, target, "The target of Object.defineProperties")?;
    let (properties, mut pending) = (properties.to_object(vm)?, List::new());
    for_each_enumerable(vm, properties, true, |vm, key, value| {
        let descriptor = to_property_descriptor(vm, value)?;
        let property = vm.manage(Pending { key, descriptor });
        pending.push(vm, property);
        Ok(())
    })?;
    for property in pending.iter() {
        vm.poll()?;
        object.define(vm, property.key, property.descriptor)?;
    }
    Ok(target)
}

fn define_property(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = require_object(vm, args.get(0), "The target of Object.defineProperty")?;
    let (key, descriptor) = (
        args.get(1).to_property_key(vm)?,
        to_property_descriptor(vm, args.get(2))?,
    );
    object.define(vm, key, descriptor)?;
    Ok(object.into())
}

pub(super) fn get_own_property_descriptor(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, key) = (args.get(0).to_object(vm)?, args.get(1).to_property_key(vm)?);
    let property = object.get_own_property(vm, key)?;
    Ok(property.map_or(Value::UNDEFINED, |property| {
        property.to_descriptor_object(vm)
    }))
}

fn get_own_property_descriptors(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, descriptors) = (args.get(0).to_object(vm)?, Object::new(vm));
    for &key in object.own_keys(vm)?.iter() {
        vm.poll()?;
        if let Some(property) = object.get_own_property(vm, key)? {
            let descriptor = property.to_descriptor_object(vm);
            descriptors.create_data_property(vm, key, descriptor)?;
        }
    }
    Ok(descriptors.into())
}

fn has_own(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, key) = (args.get(0).to_object(vm)?, args.get(1).to_property_key(vm)?);
    object.has_own(vm, key).map(Value::from)
}

fn is_extensible(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    args.get(0)
        .as_object()
        .map_or(Ok(false), |object| object.is_extensible(vm))
        .map(Value::from)
}

fn prevent_extensions(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let succeeded = args
        .get(0)
        .as_object()
        .map_or(Ok(true), |object| object.prevent_extensions(vm))?;
    if succeeded {
        Ok(args.get(0))
    } else {
        Err(vm.type_error("Cannot prevent extensions of this object"))
    }
}

fn lock(vm: &mut Vm, value: Value, level: IntegrityLevel) -> JsResult<Value> {
    let succeeded = value
        .as_object()
        .map_or(Ok(true), |object| object.set_integrity_level(vm, level))?;
    if succeeded {
        Ok(value)
    } else {
        Err(vm.type_error("Cannot seal or freeze this object"))
    }
}

fn is_locked(vm: &mut Vm, value: Value, level: IntegrityLevel) -> JsResult<Value> {
    value
        .as_object()
        .map_or(Ok(true), |object| object.test_integrity_level(vm, level))
        .map(Value::from)
}

fn set_prototype_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = args.get(0).to_object(vm)?;
    let prototype = require_prototype(vm, args.get(1))?;
    if args.get(0).is_object() {
        change_prototype(vm, object, prototype)?;
    }
    Ok(args.get(0))
}

fn change_prototype(
    vm: &mut Vm,
    object: Gc<Object>,
    prototype: Option<Gc<Object>>,
) -> JsResult<()> {
    match object.set_prototype_of(vm, prototype)? {
        true => Ok(()),
        false => Err(vm.type_error(
            "Cannot set the prototype: the object forbids it, or it would make a cycle",
        )),
    }
}
