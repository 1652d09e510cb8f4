//! The [internal methods of a
//! proxy](https://tc39.es/ecma262/#sec-proxy-object-internal-methods-and-internal-slots). Each
//! checks what its trap says against the target, so that a proxy breaks no invariant of objects.

use super::{Trap, keys};
use crate::function::Args;
use crate::heap::{Gc, List};
use crate::object::{Array, Exotic, Object, Property, PropertyDescriptor, PropertyKey};
use crate::object::{from_property_descriptor, to_property_descriptor};
use crate::string::Name;
use crate::{JsResult, Value, Vm};

pub(super) struct ProxyExotic;

impl Trap {
    /// Checks that `key` may be reported as absent.
    fn ensure_may_vanish(&self, vm: &mut Vm, key: PropertyKey) -> JsResult<()> {
        let Some(actual) = self.target.get_own_property(vm, key)? else {
            return Ok(());
        };
        let may_vanish = actual.is_configurable() && self.target.is_extensible(vm)?;
        self.ensure(
            vm,
            may_vanish,
            format_args!("denied '{key}', which the target has for good"),
        )
    }

    /// Checks that the target's `actual` property allows `claim` to be made of it.
    fn ensure_agrees(
        &self,
        vm: &mut Vm,
        key: PropertyKey,
        claim: PropertyDescriptor,
        is_extensible: bool,
        actual: Option<Property>,
    ) -> JsResult<()> {
        let fixed = actual.filter(|actual| !actual.is_configurable());
        let agrees = claim.is_compatible(vm, is_extensible, actual)
            && (claim.configurable != Some(false) || fixed.is_some())
            && (claim.writable != Some(false) || !fixed.is_some_and(Property::is_writable));
        self.ensure(
            vm,
            agrees,
            format_args!("claimed a descriptor for '{key}' that the target contradicts"),
        )
    }

    /// Checks that `key` may have `value`.
    fn ensure_may_hold(
        &self,
        vm: &mut Vm,
        key: PropertyKey,
        value: Value,
        accessor_allows: impl FnOnce(Property) -> bool,
    ) -> JsResult<()> {
        let may_hold = match self
            .target
            .get_own_property(vm, key)?
            .filter(|actual| !actual.is_configurable())
        {
            Some(fixed) if fixed.is_accessor() => accessor_allows(fixed),
            Some(fixed) => fixed.is_writable() || value.same_value(vm, fixed.value),
            None => true,
        };
        self.ensure(
            vm,
            may_hold,
            format_args!("gave '{key}' a value that the target's fixed property cannot have"),
        )
    }

    fn ensure_prototype(&self, vm: &mut Vm, prototype: Option<Gc<Object>>) -> JsResult<()> {
        let agrees =
            self.target.is_extensible(vm)? || self.target.get_prototype_of(vm)? == prototype;
        self.ensure(
            vm,
            agrees,
            "disagreed with the prototype of a target that is not extensible",
        )
    }

    fn ensure_extensibility(&self, vm: &mut Vm, is_extensible: bool) -> JsResult<()> {
        let agrees = self.target.is_extensible(vm)? == is_extensible;
        self.ensure(
            vm,
            agrees,
            "disagreed with the target about whether it is extensible",
        )
    }
}

impl Exotic for ProxyExotic {
    fn get_own_property(
        &self,
        vm: &mut Vm,
        proxy: Gc<Object>,
        key: PropertyKey,
    ) -> JsResult<Option<Property>> {
        let trap = Trap::find(vm, proxy, Name::getOwnPropertyDescriptor)?;
        let Some(result) = trap.call(vm, |vm| [key.to_value(vm)])? else {
            return trap.target.get_own_property(vm, key);
        };
        if result.is_undefined() {
            return trap.ensure_may_vanish(vm, key).map(|()| None);
        }
        trap.ensure(
            vm,
            result.is_object(),
            "returned neither an object nor undefined",
        )?;
        let (actual, is_extensible) = (
            trap.target.get_own_property(vm, key)?,
            trap.target.is_extensible(vm)?,
        );
        let property = to_property_descriptor(vm, result)?.apply(vm, None);
        trap.ensure_agrees(vm, key, property.into(), is_extensible, actual)?;
        Ok(Some(property))
    }

    fn define_own_property(
        &self,
        vm: &mut Vm,
        proxy: Gc<Object>,
        key: PropertyKey,
        descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, Name::defineProperty)?;
        let Some(result) = trap.call(vm, |vm| {
            [key.to_value(vm), from_property_descriptor(vm, descriptor)]
        })?
        else {
            return trap.target.define_own_property(vm, key, descriptor);
        };
        if result.is_truthy() {
            let (actual, is_extensible) = (
                trap.target.get_own_property(vm, key)?,
                trap.target.is_extensible(vm)?,
            );
            trap.ensure_agrees(vm, key, descriptor, is_extensible, actual)?;
        }
        Ok(result.is_truthy())
    }

    fn has_property(&self, vm: &mut Vm, proxy: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, Name::has)?;
        match trap
            .call(vm, |vm| [key.to_value(vm)])?
            .map(Value::is_truthy)
        {
            None => trap.target.has_property(vm, key),
            Some(true) => Ok(true),
            Some(false) => trap.ensure_may_vanish(vm, key).map(|()| false),
        }
    }

    fn get(
        &self,
        vm: &mut Vm,
        proxy: Gc<Object>,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        let trap = Trap::find(vm, proxy, Name::get)?;
        let Some(value) = trap.call(vm, |vm| [key.to_value(vm), receiver])? else {
            return trap.target.get_with_receiver(vm, key, receiver);
        };
        trap.ensure_may_hold(vm, key, value, |fixed| {
            value.is_undefined() || !fixed.getter().is_undefined()
        })?;
        Ok(value)
    }

    fn set(
        &self,
        vm: &mut Vm,
        proxy: Gc<Object>,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, Name::set)?;
        match trap
            .call(vm, |vm| [key.to_value(vm), value, receiver])?
            .map(Value::is_truthy)
        {
            None => trap.target.try_set(vm, key, value, receiver),
            Some(false) => Ok(false),
            Some(true) => trap
                .ensure_may_hold(vm, key, value, |fixed| !fixed.setter().is_undefined())
                .map(|()| true),
        }
    }

    fn delete(&self, vm: &mut Vm, proxy: Gc<Object>, key: PropertyKey) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, Name::deleteProperty)?;
        match trap
            .call(vm, |vm| [key.to_value(vm)])?
            .map(Value::is_truthy)
        {
            None => trap.target.try_delete(vm, key),
            Some(false) => Ok(false),
            Some(true) => trap.ensure_may_vanish(vm, key).map(|()| true),
        }
    }

    fn own_keys(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<List<PropertyKey>> {
        let trap = Trap::find(vm, proxy, Name::ownKeys)?;
        match trap.call(vm, |_| [])? {
            None => trap.target.own_keys(vm),
            Some(result) => keys::checked_keys(vm, &trap, result),
        }
    }

    fn computes_prototype(&self) -> bool {
        true
    }

    fn get_prototype_of(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<Option<Gc<Object>>> {
        let trap = Trap::find(vm, proxy, Name::getPrototypeOf)?;
        let Some(prototype) = trap.call(vm, |_| [])? else {
            return trap.target.get_prototype_of(vm);
        };
        trap.ensure(
            vm,
            prototype.is_object() || prototype.is_null(),
            "returned neither an object nor null",
        )?;
        trap.ensure_prototype(vm, prototype.as_object())?;
        Ok(prototype.as_object())
    }

    fn set_prototype_of(
        &self,
        vm: &mut Vm,
        proxy: Gc<Object>,
        prototype: Option<Gc<Object>>,
    ) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, Name::setPrototypeOf)?;
        match trap
            .call(vm, |_| [prototype.map_or(Value::NULL, Value::from)])?
            .map(Value::is_truthy)
        {
            None => trap.target.set_prototype_of(vm, prototype),
            Some(false) => Ok(false),
            Some(true) => trap.ensure_prototype(vm, prototype).map(|()| true),
        }
    }

    fn is_extensible(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, Name::isExtensible)?;
        match trap.call(vm, |_| [])?.map(Value::is_truthy) {
            None => trap.target.is_extensible(vm),
            Some(claim) => trap.ensure_extensibility(vm, claim).map(|()| claim),
        }
    }

    fn prevent_extensions(&self, vm: &mut Vm, proxy: Gc<Object>) -> JsResult<bool> {
        let trap = Trap::find(vm, proxy, Name::preventExtensions)?;
        match trap.call(vm, |_| [])?.map(Value::is_truthy) {
            None => trap.target.prevent_extensions(vm),
            Some(false) => Ok(false),
            Some(true) => trap.ensure_extensibility(vm, false).map(|()| true),
        }
    }

    fn call(&self, vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        let list = |vm: &mut Vm| Value::from(Array::from_values(vm, args.values));
        if args.new_target.is_undefined() {
            let trap = Trap::find(vm, args.callee, Name::apply)?;
            let result = trap.call(vm, |vm| [args.this, list(vm)])?;
            return result.map_or_else(|| vm.call(trap.target.into(), args.this, args.values), Ok);
        }
        let trap = Trap::find(vm, args.callee, Name::construct)?;
        match trap.call(vm, |vm| [list(vm), args.new_target])? {
            None => vm
                .construct(trap.target.into(), args.values, args.new_target)
                .map(Value::from),
            Some(result) => trap
                .ensure(vm, result.is_object(), "did not return an object")
                .map(|()| result),
        }
    }
}
