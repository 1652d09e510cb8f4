//! The constructors and methods that the keyed collections share.

use tiderace_runtime::function::Args;
use tiderace_runtime::object::Array;
use tiderace_runtime::object::keyed::{Collection, Map, Table, canonical};
use tiderace_runtime::ops::{IteratorRecord, require_object};
use tiderace_runtime::string::Name;
use tiderace_runtime::{JsResult, Value, Vm};

use crate::function::require_callable;
use crate::object::group_by;
use crate::weak::require_weak_target;

/// The built-in functions of one kind of [`Collection`].
pub(super) struct Methods<const IS_MAP: bool, const IS_WEAK: bool>;

impl<const IS_MAP: bool, const IS_WEAK: bool> Methods<IS_MAP, IS_WEAK> {
    const NAME: &str = match (IS_MAP, IS_WEAK) {
        (true, false) => "Map",
        (false, false) => "Set",
        (true, true) => "WeakMap",
        (false, true) => "WeakSet",
    };

    #[inline]
    pub(super) fn this(vm: &mut Vm, args: &Args<'_>) -> JsResult<Collection<IS_MAP, IS_WEAK>> {
        args.this_instance(vm, Self::NAME)
    }

    /// Checks and canonicalizes a key that is to be added.
    #[inline]
    fn new_key(vm: &mut Vm, key: Value) -> JsResult<Value> {
        if IS_WEAK {
            require_weak_target(vm, key)
        } else {
            Ok(canonical(key))
        }
    }

    pub(super) fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        args.require_new(vm, Self::NAME)?;
        let prototype = args.new_prototype(vm, Collection::<IS_MAP, IS_WEAK>::PROTOTYPE)?;
        let collection = Value::from(Table::<IS_MAP, IS_WEAK>::create(vm, Some(prototype)));
        if args.get(0).is_nullish() {
            return Ok(collection);
        }
        let adder = collection.get(vm, if IS_MAP { Name::set } else { Name::add })?;
        let adder = require_callable(vm, adder)?;
        IteratorRecord::of(vm, args.get(0))?.for_each(vm, |vm, item| {
            if !IS_MAP {
                return vm.call(adder, collection, &[item]).map(drop);
            }
            let entry = require_object(vm, item, "An entry")?;
            let pair = [entry.get(vm, 0u32)?, entry.get(vm, 1u32)?];
            vm.call(adder, collection, &pair).map(drop)
        })?;
        Ok(collection)
    }

    pub(super) fn get(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        Ok(Self::this(vm, args)?
            .lookup(vm, args.get(0))
            .unwrap_or_default())
    }

    pub(super) fn has(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        Ok(Self::this(vm, args)?.contains(vm, args.get(0)).into())
    }

    /// A set's `add`, and a map's `set`.
    pub(super) fn add(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        let (collection, key) = (Self::this(vm, args)?, Self::new_key(vm, args.get(0))?);
        collection.insert(vm, key, args.get(1))?;
        Ok(args.this)
    }

    pub(super) fn delete(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        Self::this(vm, args)?
            .remove(vm, args.get(0))
            .map(Value::from)
    }

    pub(super) fn delete_all(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        Self::this(vm, args)?.clear(vm);
        Ok(Value::UNDEFINED)
    }

    pub(super) fn get_size(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        Ok(Self::this(vm, args)?.size().into())
    }

    pub(super) fn for_each(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        let (collection, callback) = (Self::this(vm, args)?, require_callable(vm, args.get(0))?);
        for (key, value) in collection.entries() {
            vm.poll()?;
            vm.call(callback, args.get(1), &[value, key, args.this])?;
        }
        Ok(Value::UNDEFINED)
    }

    pub(super) fn get_or_insert(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        let (map, key) = (Self::this(vm, args)?, Self::new_key(vm, args.get(0))?);
        map.lookup_or_insert(vm, key, |_| Ok(args.get(1)))
    }

    pub(super) fn get_or_insert_computed(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        let (map, key) = (Self::this(vm, args)?, Self::new_key(vm, args.get(0))?);
        let callback = require_callable(vm, args.get(1))?;
        map.lookup_or_insert(vm, key, |vm| vm.call(callback, Value::UNDEFINED, &[key]))
    }
}

pub(super) fn group_into_map(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let groups = Map::empty(vm);
    group_by(vm, args, |vm, key, value| {
        if let Some(group) = groups
            .lookup_or_insert(vm, key, |vm| Ok(Array::new(vm).into()))?
            .cast::<Array>()
        {
            group.push(vm, value);
        }
        Ok(())
    })?;
    Ok(groups.into())
}
