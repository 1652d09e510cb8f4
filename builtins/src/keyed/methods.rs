//! The constructors and methods that the keyed collections share.

use tiderace_runtime::function::{Args, NativeFn, NativeFunction};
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
        let collection = Table::<IS_MAP, IS_WEAK>::create(vm, Some(prototype));
        if !args.get(0).is_nullish() {
            Self::add_all(vm, collection, args.get(0))?;
        }
        Ok(collection.into())
    }

    fn add_all(vm: &mut Vm, collection: Collection<IS_MAP, IS_WEAK>, items: Value) -> JsResult<()> {
        let this = Value::from(collection);
        let adder = this.get(vm, if IS_MAP { Name::set } else { Name::add })?;
        let adder = require_callable(vm, adder)?;
        let is_original = adder
            .cast::<NativeFunction>()
            .is_some_and(|native| std::ptr::fn_addr_eq(native.function, Self::add as NativeFn));
        if is_original && Self::add_plain_array(vm, collection, items)? {
            return Ok(());
        }
        IteratorRecord::of(vm, items)?.for_each(vm, |vm, item| {
            let mut pair = [item, Value::UNDEFINED];
            if IS_MAP {
                let entry = require_object(vm, item, "An entry")?;
                pair = [entry.get(vm, 0u32)?, entry.get(vm, 1u32)?];
            }
            if is_original {
                let key = Self::new_key(vm, pair[0])?;
                return collection.insert(vm, key, pair[1]);
            }
            let arguments = if IS_MAP { &pair } else { &pair[..1] };
            vm.call(adder, this, arguments).map(drop)
        })
    }

    /// Adds the items of an array without an iterator, for as long as nothing could notice. If it
    /// comes to an item that something could, it empties the collection again and says so.
    fn add_plain_array(
        vm: &mut Vm,
        collection: Collection<IS_MAP, IS_WEAK>,
        items: Value,
    ) -> JsResult<bool> {
        let Some(array) = items
            .cast::<Array>()
            .filter(|_| vm.iterates_as_array(items))
        else {
            return Ok(false);
        };
        // A getter of the adder may have seen the collection, and filled it.
        if IS_WEAK || collection.size() > 0 {
            return Ok(false);
        }
        let entry_at = |index| {
            let item = array.object().dense_element(index)?;
            if !IS_MAP {
                return Some((item, item));
            }
            let pair = item.as_object()?;
            pair.dense_element(0).zip(pair.dense_element(1))
        };
        for index in 0..array.length.get() {
            vm.poll()?;
            let Some((key, value)) = entry_at(index) else {
                collection.clear(vm);
                return Ok(false);
            };
            collection.insert(vm, key, value)?;
        }
        Ok(true)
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
