//! The methods that combine a set with anything that has `size`, `has` and `keys`.

use tiderace_runtime::function::Args;
use tiderace_runtime::object::keyed::Set;
use tiderace_runtime::ops::{IteratorRecord, close_iterator, require_object};
use tiderace_runtime::{JsResult, Value, Vm};

use super::SetMethods;
use crate::function::require_callable;

/// A [Set Record](https://tc39.es/ecma262/#sec-set-records).
struct SetLike {
    object: Value,
    size: f64,
    has: Value,
    keys: Value,
}

impl SetLike {
    fn has(&self, vm: &mut Vm, key: Value) -> JsResult<bool> {
        vm.poll()?;
        Ok(vm.call(self.has, self.object, &[key])?.is_truthy())
    }

    fn keys(&self, vm: &mut Vm) -> JsResult<IteratorRecord> {
        IteratorRecord::from_method(vm, self.object, self.keys)
    }

    fn is_smaller_than(&self, set: Set) -> bool {
        self.size < set.size() as f64
    }

    /// Whether the answer of `has` is `expected` for every member of `set`.
    fn answers_for_all(&self, vm: &mut Vm, set: Set, expected: bool) -> JsResult<bool> {
        for (key, _) in set.entries() {
            if self.has(vm, key)? != expected {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Whether membership of `set` is `expected` for every key.
    fn all_keys_in(&self, vm: &mut Vm, set: Set, expected: bool) -> JsResult<bool> {
        let keys = self.keys(vm)?;
        while let Some(key) = keys.step_value(vm)? {
            if set.contains(vm, key) != expected {
                return close_iterator(vm, keys.iterator).map(|()| false);
            }
        }
        Ok(true)
    }
}

/// The receiver, and [GetSetRecord](https://tc39.es/ecma262/#sec-getsetrecord) of the argument.
fn operands(vm: &mut Vm, args: &Args<'_>) -> JsResult<(Set, SetLike)> {
    let set = SetMethods::this(vm, args)?;
    let object = require_object(vm, args.get(0), "The other set")?;
    let size = object.get(vm, "size")?.to_number(vm)?.trunc();
    if size.is_nan() {
        return Err(vm.type_error("The size of the other set is not a number"));
    }
    if size < 0.0 {
        return Err(vm.range_error("The size of the other set is negative"));
    }
    let mut method = |name| {
        object
            .get(vm, name)
            .and_then(|method| require_callable(vm, method))
    };
    Ok((
        set,
        SetLike {
            object: object.into(),
            size,
            has: method("has")?,
            keys: method("keys")?,
        },
    ))
}

fn copy(vm: &mut Vm, set: Set) -> JsResult<Set> {
    let result = Set::empty(vm);
    set.entries()
        .try_for_each(|(key, _)| vm.poll().and_then(|()| result.insert(vm, key, key)))?;
    Ok(result)
}

pub(super) fn union(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (set, other) = operands(vm, args)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, set)?);
    keys.for_each(vm, |vm, key| result.insert(vm, key, key))?;
    Ok(result.into())
}

pub(super) fn intersection(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let ((set, other), result) = (operands(vm, args)?, Set::empty(vm));
    if other.is_smaller_than(set) {
        other.keys(vm)?.for_each(vm, |vm, key| {
            if set.contains(vm, key) {
                result.insert(vm, key, key)
            } else {
                Ok(())
            }
        })?;
    } else {
        for (key, _) in set.entries() {
            if other.has(vm, key)? {
                result.insert(vm, key, key)?;
            }
        }
    }
    Ok(result.into())
}

pub(super) fn difference(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (set, other) = operands(vm, args)?;
    let result = copy(vm, set)?;
    if other.is_smaller_than(set) {
        other
            .keys(vm)?
            .for_each(vm, |vm, key| result.remove(vm, key).map(drop))?;
    } else {
        for (key, _) in result.entries() {
            if other.has(vm, key)? {
                result.remove(vm, key)?;
            }
        }
    }
    Ok(result.into())
}

pub(super) fn symmetric_difference(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (set, other) = operands(vm, args)?;
    let (keys, result) = (other.keys(vm)?, copy(vm, set)?);
    keys.for_each(vm, |vm, key| match set.contains(vm, key) {
        true => result.remove(vm, key).map(drop),
        false => result.insert(vm, key, key),
    })?;
    Ok(result.into())
}

pub(super) fn is_subset_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (set, other) = operands(vm, args)?;
    Ok(Value::from(
        !other.is_smaller_than(set) && other.answers_for_all(vm, set, true)?,
    ))
}

pub(super) fn is_superset_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (set, other) = operands(vm, args)?;
    Ok(Value::from(
        set.size() as f64 >= other.size && other.all_keys_in(vm, set, true)?,
    ))
}

pub(super) fn is_disjoint_from(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (set, other) = operands(vm, args)?;
    Ok(Value::from(match other.is_smaller_than(set) {
        true => other.all_keys_in(vm, set, false)?,
        false => other.answers_for_all(vm, set, false)?,
    }))
}
