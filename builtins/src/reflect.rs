//! [The Reflect object](https://tc39.es/ecma262/#sec-reflect-object): the internal methods as
//! functions.

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::object::{Object, PropertyKey, to_property_descriptor};
use tiderace_runtime::ops::require_object;
use tiderace_runtime::{JsResult, Value, Vm};

use super::function::require_callable;
use super::object::{array_of_keys, get_own_property_descriptor, prototype_of, require_prototype};
use super::{Member, Spec};

pub(super) static REFLECT: Spec = Spec::object(&[
    Member::method("apply", 3, apply),
    Member::method("construct", 2, construct),
    Member::method("defineProperty", 3, define_property),
    Member::method("deleteProperty", 2, delete_property),
    Member::method("get", 2, get),
    Member::method("getOwnPropertyDescriptor", 2, |vm, args| {
        target(vm, args).and_then(|_| get_own_property_descriptor(vm, args))
    }),
    Member::method("getPrototypeOf", 1, |vm, args| {
        target(vm, args).and_then(|_| prototype_of(vm, args.get(0)))
    }),
    Member::method("has", 2, has),
    Member::method("isExtensible", 1, |vm, args| {
        target(vm, args)?.is_extensible(vm).map(Value::from)
    }),
    Member::method("ownKeys", 1, own_keys),
    Member::method("preventExtensions", 1, |vm, args| {
        target(vm, args)?.prevent_extensions(vm).map(Value::from)
    }),
    Member::method("set", 3, set),
    Member::method("setPrototypeOf", 2, set_prototype_of),
    Member::tag("Reflect"),
]);

fn target(vm: &mut Vm, args: &Args<'_>) -> JsResult<Gc<Object>> {
    require_object(vm, args.get(0), "The target of a Reflect function")
}

#[inline(always)]
fn target_and_key(vm: &mut Vm, args: &Args<'_>) -> JsResult<(Gc<Object>, PropertyKey)> {
    Ok((target(vm, args)?, args.get(1).to_property_key(vm)?))
}

/// The argument at `index`, which defaults to the target.
fn or_target(args: &Args<'_>, index: usize) -> Value {
    args.values.get(index).copied().unwrap_or(args.get(0))
}

fn apply(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (function, arguments) = (
        require_callable(vm, args.get(0))?,
        vm.list_from_array_like(args.get(2))?,
    );
    vm.call(function, args.get(1), &arguments)
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (constructor, new_target) = (args.get(0), or_target(args, 2));
    if let Some(value) = [constructor, new_target]
        .into_iter()
        .find(|value| value.as_constructor().is_none())
    {
        return Err(vm.type_error(format!("{value:?} is not a constructor")));
    }
    let arguments = vm.list_from_array_like(args.get(1))?;
    vm.construct(constructor, &arguments, new_target)
        .map(Value::from)
}

fn define_property(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let ((object, key), descriptor) = (
        target_and_key(vm, args)?,
        to_property_descriptor(vm, args.get(2))?,
    );
    object
        .define_own_property(vm, key, descriptor)
        .map(Value::from)
}

fn delete_property(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, key) = target_and_key(vm, args)?;
    object.try_delete(vm, key).map(Value::from)
}

fn get(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, key) = target_and_key(vm, args)?;
    object.get_with_receiver(vm, key, or_target(args, 2))
}

fn has(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, key) = target_and_key(vm, args)?;
    object.has_property(vm, key).map(Value::from)
}

fn own_keys(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let keys = target(vm, args)?.own_keys(vm)?;
    array_of_keys(vm, &keys, |_| true)
}

fn set(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, key) = target_and_key(vm, args)?;
    object
        .try_set(vm, key, args.get(2), or_target(args, 3))
        .map(Value::from)
}

fn set_prototype_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (object, prototype) = (target(vm, args)?, require_prototype(vm, args.get(1))?);
    object.set_prototype_of(vm, prototype).map(Value::from)
}
