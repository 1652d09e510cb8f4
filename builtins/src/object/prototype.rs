//! [Object.prototype](https://tc39.es/ecma262/#sec-properties-of-the-object-prototype-object)

use tiderace_runtime::error::ErrorData;
use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::language::MappedArguments;
use tiderace_runtime::library::Builtin;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{
    Class, Object, Property, PropertyDescriptor, is_enumerable, unwrap_primitive,
};
use tiderace_runtime::string::{Chars, Name, StringBuilder, WellKnown};
use tiderace_runtime::value::Unpacked;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{change_prototype, prototype_of};
use crate::array::is_array;
use crate::date::Date;
use crate::function::require_callable;
use crate::regexp::RegExpData;
use crate::{Member, Spec};

pub(crate) static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Object),
    Member::method("hasOwnProperty", 1, has_own_property).inlined_as(Builtin::ObjectHasOwnProperty),
    Member::method("isPrototypeOf", 1, is_prototype_of),
    Member::method("propertyIsEnumerable", 1, property_is_enumerable),
    Member::method("toLocaleString", 0, |vm, args| {
        args.this.invoke(vm, Name::toString, &[])
    }),
    Member::method("toString", 0, to_string),
    Member::method("valueOf", 0, |vm, args| {
        args.this.to_object(vm).map(Value::from)
    }),
    Member::accessor(
        "__proto__",
        |vm, args| prototype_of(vm, args.this),
        Some(set_proto),
    ),
    Member::method("__defineGetter__", 2, |vm, args| {
        define_accessor(vm, args, Some(args.get(1)), None)
    }),
    Member::method("__defineSetter__", 2, |vm, args| {
        define_accessor(vm, args, None, Some(args.get(1)))
    }),
    Member::method("__lookupGetter__", 1, |vm, args| {
        look_up_accessor(vm, args, Property::getter)
    }),
    Member::method("__lookupSetter__", 1, |vm, args| {
        look_up_accessor(vm, args, Property::setter)
    }),
])
.inherits(None);

fn has_own_property(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let key = args.get(0).to_property_key(vm)?;
    args.this.to_object(vm)?.has_own(vm, key).map(Value::from)
}

fn property_is_enumerable(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (key, object) = (args.get(0).to_property_key(vm)?, args.this.to_object(vm)?);
    is_enumerable(vm, object, key).map(Value::from)
}

fn is_prototype_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let Some(mut object) = args.get(0).as_object() else {
        return Ok(Value::FALSE);
    };
    let wanted = args.this.to_object(vm)?;
    while let Some(prototype) = object.get_prototype_of(vm)? {
        if prototype == wanted {
            return Ok(Value::TRUE);
        }
        vm.poll()?;
        object = prototype;
    }
    Ok(Value::FALSE)
}

pub(crate) fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let untagged = match args.this.unpack() {
        Unpacked::Undefined => "[object Undefined]",
        Unpacked::Null => "[object Null]",
        _ => {
            let object = args.this.to_object(vm)?;
            let untagged = describe_by_slots(vm, object)?;
            if let Some(tag) = Value::from(object)
                .get(vm, WellKnown::ToStringTag)?
                .as_string()
            {
                let mut text = StringBuilder::new();
                text.push_str("[object ");
                text.push_string(vm, tag)?;
                text.push_str("]");
                return text.finish(vm).map(Value::from);
            }
            untagged
        }
    };
    // Interned, since programs compare it with a literal.
    Ok(vm.intern(Chars::Latin1(untagged.as_bytes())).into())
}

fn describe_by_slots(vm: &mut Vm, object: Gc<Object>) -> JsResult<&'static str> {
    let value = Value::from(object);
    Ok(match unwrap_primitive(value).unpack() {
        Unpacked::Boolean(_) => "[object Boolean]",
        Unpacked::Number(_) => "[object Number]",
        Unpacked::String(_) => "[object String]",
        _ if is_array(vm, value)? => "[object Array]",
        _ if value.is_callable() => "[object Function]",
        _ if object.shape(vm).class == Class::Arguments => "[object Arguments]",
        _ if value.as_instance::<MappedArguments>().is_some() => "[object Arguments]",
        _ if value.as_instance::<ErrorData>().is_some() => "[object Error]",
        _ if value.as_instance::<Date>().is_some() => "[object Date]",
        _ if value.as_instance::<RegExpData>().is_some() => "[object RegExp]",
        _ => "[object Object]",
    })
}

fn set_proto(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, prototype) = (args.this.to_object(vm)?, args.get(0));
    if args.this.is_object() && (prototype.is_object() || prototype.is_null()) {
        change_prototype(vm, object, prototype.as_object())?;
    }
    Ok(Value::UNDEFINED)
}

fn define_accessor(
    vm: &mut Vm,
    args: &Args<'_>,
    getter: Option<Value>,
    setter: Option<Value>,
) -> JsResult<Value> {
    let object = args.this.to_object(vm)?;
    require_callable(vm, args.get(1))?;
    let key = args.get(0).to_property_key(vm)?;
    let (enumerable, configurable) = (Some(true), Some(true));
    object.define(
        vm,
        key,
        PropertyDescriptor {
            getter,
            setter,
            enumerable,
            configurable,
            ..Default::default()
        },
    )?;
    Ok(Value::UNDEFINED)
}

fn look_up_accessor(vm: &mut Vm, args: &Args<'_>, half: fn(Property) -> Value) -> JsResult<Value> {
    let (mut holder, key) = (
        Some(args.this.to_object(vm)?),
        args.get(0).to_property_key(vm)?,
    );
    while let Some(object) = holder {
        if let Some(property) = object.get_own_property(vm, key)? {
            return Ok(half(property));
        }
        vm.poll()?;
        holder = object.get_prototype_of(vm)?;
    }
    Ok(Value::UNDEFINED)
}
