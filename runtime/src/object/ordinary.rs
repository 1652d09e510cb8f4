//! The [internal methods of ordinary
//! objects](https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots), and
//! of arrays, which differ only in `length`.

use std::ops::ControlFlow;

use super::{
    Attributes, Exotic, Found, IntoKey, Object, Property, PropertyDescriptor, PropertyKey,
};
use crate::heap::{CellKind, Gc, List};
use crate::library::Intrinsic;
use crate::string::Name;
use crate::{JsResult, Value, Vm};

/// An object on the prototype chain that takes a search over.
type Interceptor = (&'static dyn Exotic, Gc<Object>);

impl Gc<Object> {
    #[inline]
    pub fn ordinary_get_own_property(self, vm: &mut Vm, key: PropertyKey) -> Option<Property> {
        if let Some(index) = key.as_index() {
            return self.own_element(index);
        }
        if let Some(array) = self.as_array().filter(|_| key.is(vm, Name::length)) {
            return Some(array.length_property());
        }
        self.find_named(vm, key)
            .map(|found| self.property_at(found))
    }

    pub fn ordinary_define_own_property(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        if let Some(array) = self.as_array() {
            if key.is(vm, Name::length) {
                return array.define_length(vm, descriptor);
            }
            if key
                .as_index()
                .is_some_and(|index| index >= array.length.get())
                && !array.length_property().is_writable()
            {
                return Ok(false);
            }
        }
        let found = match key.as_index() {
            Some(_) => None,
            None => self.find_named(vm, key),
        };
        let current = match key.as_index() {
            Some(index) => self.own_element(index),
            None => found.map(|found| self.property_at(found)),
        };
        let is_extensible = self.shape(vm).is_extensible || key.is_private();
        if !descriptor.is_compatible(vm, is_extensible, current) {
            return Ok(false);
        }
        let property = descriptor.apply(vm, current);
        if let Some(index) = key.as_index() {
            self.put_element(vm, index, property);
        } else if let Some(found) = found {
            self.redefine(vm, key, found, property);
        } else {
            self.add_property(vm, key, property.value, property.attributes);
        }
        Ok(true)
    }

    #[inline]
    fn property_at(self, found: Found) -> Property {
        Property {
            value: self.load(found.location),
            attributes: found.attributes,
        }
    }

    /// Makes an assignment to a name of this very object, if it only overwrites or adds a slot, or
    /// sets the length of an array. Otherwise it does nothing, and says so.
    #[inline]
    pub(super) fn set_plain_name(self, vm: &mut Vm, key: PropertyKey, value: Value) -> bool {
        if self.header.kind > CellKind::Array {
            return false;
        }
        if let Some(array) = self.as_array()
            && key.is(vm, Name::length)
        {
            return array.set_plain_length(vm, value);
        }
        if let Some(own) = self.find_named(vm, key) {
            let is_writable = own.attributes.contains(Attributes::WRITABLE);
            if is_writable {
                self.overwrite(vm, key, own, value);
            }
            return is_writable;
        }
        let is_added = self.shape(vm).is_extensible && self.plainly_inherits_no(vm, key);
        if is_added {
            self.add_property(vm, key, value, Attributes::ALL);
        }
        is_added
    }

    /// Whether the prototypes are all plain objects, and lack the name `key`.
    #[inline]
    fn plainly_inherits_no(self, vm: &mut Vm, key: PropertyKey) -> bool {
        let mut object = self;
        while let Some(prototype) = object.shape(vm).prototype {
            if prototype.header.kind != CellKind::Object || prototype.find_named(vm, key).is_some()
            {
                return false;
            }
            object = prototype;
        }
        true
    }

    /// Looks for `key` here and up the chain, in a loop, so that a long chain needs no stack.
    #[inline]
    fn search(
        self,
        vm: &mut Vm,
        key: PropertyKey,
    ) -> JsResult<ControlFlow<Interceptor, Option<Property>>> {
        let mut object = self;
        let mut own = self.get_own_property(vm, key)?;
        while let (None, Some(prototype)) = (own, object.shape(vm).prototype) {
            if let Some(exotic) = prototype.interceptor(vm, key) {
                vm.check_stack()?;
                return Ok(ControlFlow::Break((exotic, prototype)));
            }
            (object, own) = (prototype, prototype.ordinary_get_own_property(vm, key));
        }
        Ok(ControlFlow::Continue(own))
    }

    pub fn ordinary_has_property(self, vm: &mut Vm, key: PropertyKey) -> JsResult<bool> {
        match self.search(vm, key)? {
            ControlFlow::Break((exotic, object)) => exotic.has_property(vm, object, key),
            ControlFlow::Continue(property) => Ok(property.is_some()),
        }
    }

    pub fn ordinary_get(self, vm: &mut Vm, key: PropertyKey, receiver: Value) -> JsResult<Value> {
        match self.search(vm, key)? {
            ControlFlow::Break((exotic, object)) => exotic.get(vm, object, key, receiver),
            ControlFlow::Continue(Some(property)) if !property.is_accessor() => Ok(property.value),
            ControlFlow::Continue(Some(property)) if !property.getter().is_undefined() => {
                vm.call(property.getter(), receiver, &[])
            }
            ControlFlow::Continue(_) => Ok(Value::UNDEFINED),
        }
    }

    pub fn ordinary_set(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        match self.search(vm, key)? {
            ControlFlow::Break((exotic, object)) => {
                return exotic.set(vm, object, key, value, receiver);
            }
            ControlFlow::Continue(Some(property)) if !property.setter().is_undefined() => {
                return vm.call(property.setter(), receiver, &[value]).map(|_| true);
            }
            ControlFlow::Continue(Some(property)) if !property.is_writable() => return Ok(false),
            ControlFlow::Continue(None) if receiver == self.into() && self.can_simply_add(vm) => {
                self.add_plain(vm, key, value);
                return Ok(true);
            }
            ControlFlow::Continue(_) => {}
        }
        let Some(receiver) = receiver.as_object() else {
            return Ok(false);
        };
        let descriptor = match receiver.get_own_property(vm, key)? {
            Some(existing) if !existing.is_writable() => return Ok(false),
            Some(_) => PropertyDescriptor {
                value: Some(value),
                ..PropertyDescriptor::default()
            },
            None => PropertyDescriptor::data(value, Attributes::ALL),
        };
        receiver.define_own_property(vm, key, descriptor)
    }

    pub fn ordinary_delete(self, vm: &mut Vm, key: PropertyKey) -> JsResult<bool> {
        if key.as_index().is_none()
            && let Some(found) = self.find_named(vm, key)
        {
            let is_configurable = found.attributes.contains(Attributes::CONFIGURABLE);
            if is_configurable {
                self.remove_named(vm, key, found);
            }
            return Ok(is_configurable);
        }
        let Some(property) = self.get_own_property(vm, key)? else {
            return Ok(true);
        };
        if let Some(index) = key.as_index()
            && property.is_configurable()
        {
            self.remove_element(vm, index);
        }
        Ok(property.is_configurable())
    }

    pub fn ordinary_own_keys(self, vm: &mut Vm) -> JsResult<List<PropertyKey>> {
        self.indices_and_own_keys(vm, 0)
    }

    /// The own keys that are not indices.
    pub fn named_own_keys(self, vm: &mut Vm) -> List<PropertyKey> {
        self.materialize(vm);
        let shape = self.shape(vm);
        let is_array = self.as_array().is_some();
        let mut keys = List::with_capacity(vm, shape.slot_count() + usize::from(is_array));
        if is_array {
            let length = Name::length.into_key(vm);
            keys.push(vm, length);
        }
        let all = (0..shape.slot_count()).map(|index| shape.entry_at(index).key);
        for name in all.clone().filter(|key| key.as_name().is_some()) {
            keys.push(vm, name);
        }
        if keys.len() < shape.slot_count() + usize::from(is_array) {
            for symbol in all.filter(|key| key.as_symbol().is_some() && !key.is_private()) {
                keys.push(vm, symbol);
            }
        }
        keys
    }

    /// The keys of an exotic object that has `length` elements besides its ordinary properties.
    pub fn indices_and_own_keys(self, vm: &mut Vm, length: usize) -> JsResult<List<PropertyKey>> {
        let named = self.named_own_keys(vm);
        if length == 0 && !self.may_have_elements() {
            return Ok(named);
        }
        let count = length + self.element_count() + named.len();
        vm.check_allocation(count * size_of::<Value>())?;
        let mut keys = List::with_capacity(vm, count);
        for index in (0..length).chain(self.element_indices().map(|index| index as usize)) {
            vm.poll()?;
            let key = index.into_key(vm);
            keys.push(vm, key);
        }
        keys.extend_from_slice(vm, &named);
        Ok(keys)
    }

    pub fn ordinary_set_prototype_of(self, vm: &mut Vm, prototype: Option<Gc<Object>>) -> bool {
        let shape = self.shape(vm);
        if shape.prototype == prototype {
            return true;
        }
        // Only a prototype, which has a unique shape, can be in the chain above another object.
        let ancestors = std::iter::successors(prototype, |object| object.shape(vm).prototype);
        let makes_cycle = ancestors
            .take(if shape.is_unique() { usize::MAX } else { 1 })
            .any(|object| object == self);
        if makes_cycle || !shape.is_extensible || self == vm.intrinsic(Intrinsic::ObjectPrototype) {
            return false;
        }
        self.replace_prototype(vm, prototype);
        true
    }
}
