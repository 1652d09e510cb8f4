//! The [internal methods of ordinary
//! objects](https://tc39.es/ecma262/#sec-ordinary-object-internal-methods-and-internal-slots), and
//! of arrays, which differ only in `length`.

use std::ops::ControlFlow;

use super::{Attributes, Exotic, IntoKey, Object, Property, PropertyDescriptor, PropertyKey};
use crate::heap::{Gc, List};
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
        self.find_named(vm, key).map(|found| Property {
            value: self.load(found.location),
            attributes: found.attributes,
        })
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
        let current = self.ordinary_get_own_property(vm, key);
        if !descriptor.is_compatible(
            vm,
            self.shape(vm).is_extensible || key.is_private(),
            current,
        ) {
            return Ok(false);
        }
        let property = descriptor.apply(vm, current);
        if let Some(index) = key.as_index() {
            self.put_element(vm, index, property);
        } else if let Some(found) = current.and_then(|_| self.find_named(vm, key)) {
            self.redefine(vm, key, found, property);
        } else {
            self.add_property(vm, key, property.value, property.attributes);
        }
        Ok(true)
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
            ControlFlow::Continue(None)
                if receiver == self.into() && self.can_simply_add(vm, key) =>
            {
                self.add_property(vm, key, value, Attributes::ALL);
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
        if self
            .get_own_property(vm, key)?
            .is_some_and(|property| !property.is_configurable())
        {
            return Ok(false);
        }
        if let Some(index) = key.as_index() {
            self.remove_element(index);
        } else if let Some(found) = self.find_named(vm, key) {
            self.remove_named(vm, key, found);
        }
        Ok(true)
    }

    pub fn ordinary_own_keys(self, vm: &mut Vm) -> JsResult<List<PropertyKey>> {
        self.indices_and_own_keys(vm, 0)
    }

    /// The own keys that are not indices.
    pub fn named_own_keys(self, vm: &mut Vm) -> List<PropertyKey> {
        self.materialize(vm);
        let shape = self.shape(vm);
        // Untraced: `shape` keeps these alive, and is held until they are in the list.
        let mut keys: Vec<PropertyKey> = Vec::new();
        keys.extend(self.as_array().map(|_| Name::length.into_key(vm)));
        let entries = shape.entries();
        let named = || entries.iter().map(|entry| entry.key);
        keys.extend(named().filter(|key| key.as_name().is_some()));
        keys.extend(named().filter(|key| key.as_symbol().is_some() && !key.is_private()));
        let mut list = List::with_capacity(vm, keys.len());
        list.extend_from_slice(vm, &keys);
        std::hint::black_box(shape);
        list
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
