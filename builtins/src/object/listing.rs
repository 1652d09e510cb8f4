//! The functions of `Object` that go between an object's properties and lists of them.

use tiderace_runtime::feedback::AccessMode;
use tiderace_runtime::function::Args;
use tiderace_runtime::object::{Array, Object, PropertyKey, for_each_enumerable};
use tiderace_runtime::ops::{IteratorRecord, require_object};
use tiderace_runtime::{JsResult, Value, Vm};

use crate::function::require_callable;

/// A new array of the `keys` that `accepts` accepts.
pub(crate) fn array_of_keys(
    vm: &mut Vm,
    keys: &[PropertyKey],
    accepts: impl Fn(&&PropertyKey) -> bool,
) -> JsResult<Value> {
    let array = Array::new(vm);
    array.reserve_more(vm, keys.iter().filter(&accepts).count())?;
    for key in keys.iter().filter(accepts) {
        vm.poll()?;
        let key = key.to_value(vm);
        array.push(vm, key);
    }
    Ok(array.into())
}

pub(super) fn keys(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    args.get(0)
        .to_object(vm)?
        .enumerable_keys(vm)
        .map(Value::from)
}

pub(super) fn own_keys(vm: &mut Vm, value: Value, wants_symbols: bool) -> JsResult<Value> {
    let object = value.to_object(vm)?;
    let keys = if wants_symbols && object.exotic(vm).is_none() {
        object.named_own_keys(vm)
    } else {
        object.own_keys(vm)?
    };
    array_of_keys(vm, &keys, |key| key.as_symbol().is_some() == wants_symbols)
}

fn map_properties(
    vm: &mut Vm,
    value: Value,
    item: impl Fn(&mut Vm, PropertyKey, Value) -> Value,
) -> JsResult<Value> {
    let object = value.to_object(vm)?;
    let array = Array::new(vm);
    array.reserve(vm, object.shape(vm).slot_count())?;
    for_each_enumerable(vm, object, false, |vm, key, value| {
        let item = item(vm, key, value);
        array.push(vm, item);
        Ok(())
    })?;
    Ok(array.into())
}

pub(super) fn values(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    map_properties(vm, args.get(0), |_, _, value| value)
}

pub(super) fn entries(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    map_properties(vm, args.get(0), |vm, key, value| {
        let key = key.to_value(vm);
        Array::from_values(vm, &[key, value]).into()
    })
}

pub(super) fn assign(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let target = args.get(0).to_object(vm)?;
    for source in args.rest(1).iter().filter(|source| !source.is_nullish()) {
        let source = source.to_object(vm)?;
        let mode = AccessMode::Set { is_strict: true };
        if !target.copy_by_shape(vm, source, mode, &[]) {
            for_each_enumerable(vm, source, true, |vm, key, value| {
                vm.put_cached(target, key, value, mode)
            })?;
        }
    }
    Ok(target.into())
}

pub(super) fn from_entries(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = Object::new(vm);
    IteratorRecord::of(vm, args.get(0))?.for_each(vm, |vm, entry| {
        let entry = require_object(vm, entry, "An entry")?;
        let (key, value) = (entry.get(vm, 0u32)?, entry.get(vm, 1u32)?);
        let key = key.to_property_key(vm)?;
        object.create_data_property(vm, key, value)
    })?;
    Ok(object.into())
}

/// [GroupBy](https://tc39.es/ecma262/#sec-groupby): gives `add` the key and the value of each item.
pub fn group_by(
    vm: &mut Vm,
    args: &Args<'_>,
    mut add: impl FnMut(&mut Vm, Value, Value) -> JsResult<()>,
) -> JsResult<()> {
    let (callback, mut indices) = (require_callable(vm, args.get(1))?, 0u64..);
    IteratorRecord::of(vm, args.get(0))?.for_each(vm, |vm, value| {
        let key = vm.call(
            callback,
            Value::UNDEFINED,
            &[value, indices.next().unwrap_or_default().into()],
        )?;
        add(vm, key, value)
    })
}

pub(super) fn group_into_object(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let groups = Object::with_prototype(vm, None);
    group_by(vm, args, |vm, key, value| {
        let key = key.to_property_key(vm)?;
        if let Some(group) = groups.get(vm, key)?.cast::<Array>() {
            group.push(vm, value);
            return Ok(());
        }
        let group = Array::from_values(vm, &[value]);
        groups.create_data_property(vm, key, group.into())
    })?;
    Ok(groups.into())
}
