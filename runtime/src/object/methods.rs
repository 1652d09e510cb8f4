//! What can be done to any object: its internal methods, and the [operations on
//! objects](https://tc39.es/ecma262/#sec-operations-on-objects) that are built from them.

use super::table::Entry;
use super::{Attributes, Exotic, IntoKey, Object, Property, PropertyDescriptor, PropertyKey};
use crate::feedback::{AccessMode, Handler};
use crate::heap::{CellKind, Gc, List};
use crate::library::Intrinsic;
use crate::string::{Name, WellKnown};
use crate::{JsResult, Throw, Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum IntegrityLevel {
    Sealed,
    Frozen,
}

impl IntegrityLevel {
    pub(super) fn restrict(self, attributes: Attributes) -> Attributes {
        let sealed = attributes.with(Attributes::CONFIGURABLE, false);
        if self == IntegrityLevel::Frozen {
            sealed.with(Attributes::WRITABLE, false)
        } else {
            sealed
        }
    }

    pub(super) fn lock(self, entry: Entry) -> Entry {
        if entry.key.is_private() {
            entry
        } else {
            Entry {
                attributes: self.restrict(entry.attributes),
                ..entry
            }
        }
    }
}

impl Gc<Object> {
    #[inline]
    pub fn exotic(self, vm: &Vm) -> Option<&'static dyn Exotic> {
        if self.header.kind <= CellKind::Array {
            None
        } else {
            self.shape(vm).class.exotic()
        }
    }

    #[inline]
    pub(crate) fn interceptor(self, vm: &mut Vm, key: PropertyKey) -> Option<&'static dyn Exotic> {
        self.exotic(vm)
            .filter(|exotic| !key.is_private() && exotic.intercepts(vm, key))
    }

    #[inline]
    pub fn get_own_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Option<Property>> {
        let key = key.into_key(vm);
        match self.interceptor(vm, key) {
            Some(exotic) => exotic.get_own_property(vm, self, key),
            None => Ok(self.ordinary_get_own_property(vm, key)),
        }
    }

    pub fn define_own_property(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        let key = key.into_key(vm);
        match self.interceptor(vm, key) {
            Some(exotic) => exotic.define_own_property(vm, self, key, descriptor),
            None => self.ordinary_define_own_property(vm, key, descriptor),
        }
    }

    pub fn has_property(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        match self.interceptor(vm, key) {
            Some(exotic) => exotic.has_property(vm, self, key),
            None => self.ordinary_has_property(vm, key),
        }
    }

    /// [[Get]]
    #[inline]
    pub fn get_with_receiver(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        receiver: Value,
    ) -> JsResult<Value> {
        let key = key.into_key(vm);
        if let Some(element) = key.as_index().and_then(|index| self.dense_element(index)) {
            return Ok(element);
        }
        match self.interceptor(vm, key) {
            Some(exotic) => exotic.get(vm, self, key, receiver),
            None => self.ordinary_get(vm, key, receiver),
        }
    }

    /// [[Set]]
    pub fn try_set(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        value: Value,
        receiver: Value,
    ) -> JsResult<bool> {
        let key = key.into_key(vm);
        let is_done = receiver == self.into()
            && match key.as_index() {
                Some(index) => self.set_plain_element(vm, index, value),
                None => self.set_plain_name(vm, key, value),
            };
        if is_done {
            return Ok(true);
        }
        match self.interceptor(vm, key) {
            Some(exotic) => exotic.set(vm, self, key, value, receiver),
            None => self.ordinary_set(vm, key, value, receiver),
        }
    }

    /// [[Delete]]
    pub fn try_delete(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<bool> {
        let key = key.into_key(vm);
        match self.interceptor(vm, key) {
            Some(exotic) => exotic.delete(vm, self, key),
            None => self.ordinary_delete(vm, key),
        }
    }

    pub fn own_keys(self, vm: &mut Vm) -> JsResult<List<PropertyKey>> {
        match self.exotic(vm) {
            Some(exotic) => exotic.own_keys(vm, self),
            None => self.ordinary_own_keys(vm),
        }
    }

    #[inline]
    pub fn get_prototype_of(self, vm: &mut Vm) -> JsResult<Option<Gc<Object>>> {
        match self.exotic(vm) {
            Some(exotic) => exotic.get_prototype_of(vm, self),
            None => Ok(self.shape(vm).prototype),
        }
    }

    pub fn set_prototype_of(self, vm: &mut Vm, prototype: Option<Gc<Object>>) -> JsResult<bool> {
        match self.exotic(vm) {
            Some(exotic) => exotic.set_prototype_of(vm, self, prototype),
            None => Ok(self.ordinary_set_prototype_of(vm, prototype)),
        }
    }

    pub fn is_extensible(self, vm: &mut Vm) -> JsResult<bool> {
        match self.exotic(vm) {
            Some(exotic) => exotic.is_extensible(vm, self),
            None => Ok(self.shape(vm).is_extensible),
        }
    }

    pub fn prevent_extensions(self, vm: &mut Vm) -> JsResult<bool> {
        if let Some(exotic) = self.exotic(vm) {
            return exotic.prevent_extensions(vm, self);
        }
        self.forbid_extensions(vm);
        Ok(true)
    }

    #[inline]
    pub fn get(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<Value> {
        self.get_with_receiver(vm, key, self.into())
    }

    /// Throws if the property cannot be set.
    pub fn set(self, vm: &mut Vm, key: impl IntoKey, value: Value) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.try_set(vm, key, value, self.into())? {
            Ok(())
        } else {
            Err(vm.cannot_assign(self.into(), key))
        }
    }

    /// Throws if the property cannot be deleted.
    pub fn delete(self, vm: &mut Vm, key: impl IntoKey) -> JsResult<()> {
        let key = key.into_key(vm);
        if self.try_delete(vm, key)? {
            Ok(())
        } else {
            Err(vm.type_error(format!("Cannot delete property '{key}'")))
        }
    }

    /// [DefinePropertyOrThrow](https://tc39.es/ecma262/#sec-definepropertyorthrow)
    pub fn define(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        descriptor: PropertyDescriptor,
    ) -> JsResult<()> {
        let key = key.into_key(vm);
        match self.define_own_property(vm, key, descriptor)? {
            true => Ok(()),
            false => Err(vm.type_error(format!("Cannot define property '{key}'"))),
        }
    }

    /// [CreateDataPropertyOrThrow](https://tc39.es/ecma262/#sec-createdatapropertyorthrow)
    pub fn create_data_property(
        self,
        vm: &mut Vm,
        key: impl IntoKey,
        value: Value,
    ) -> JsResult<()> {
        let key = key.into_key(vm);
        if key
            .as_index()
            .is_some_and(|index| self.set_plain_element(vm, index, value))
        {
            return Ok(());
        }
        if self.can_simply_add(vm) && self.ordinary_get_own_property(vm, key).is_none() {
            self.add_plain(vm, key, value);
            return Ok(());
        }
        self.define(vm, key, PropertyDescriptor::data(value, Attributes::ALL))
    }

    /// Whether defining a missing property would do no more than to store it.
    #[inline]
    pub(super) fn can_simply_add(self, vm: &Vm) -> bool {
        self.header.kind == CellKind::Object && self.shape(vm).is_extensible
    }

    /// Adds a missing name or element, with the attributes that an assignment gives.
    #[inline]
    pub(super) fn add_plain(self, vm: &mut Vm, key: PropertyKey, value: Value) {
        match key.as_index() {
            Some(index) => self.put_element(vm, index, Property::data(value, Attributes::ALL)),
            None => self.add_property(vm, key, value, Attributes::ALL),
        }
    }

    /// Whether reading the name `key` is known to give `undefined`, with no JavaScript running.
    #[inline]
    pub fn surely_reads_undefined(self, vm: &mut Vm, key: impl IntoKey) -> bool {
        let key = key.into_key(vm);
        let handler = vm.shared_handler(self.into(), key, AccessMode::Get);
        handler == Some(Handler::Constant(Value::UNDEFINED))
    }

    /// [LengthOfArrayLike](https://tc39.es/ecma262/#sec-lengthofarraylike)
    #[inline]
    pub fn length_of_array_like(self, vm: &mut Vm) -> JsResult<u64> {
        match self.as_array() {
            Some(array) => Ok(array.length.get().into()),
            None => Value::from(self).get(vm, Name::length)?.to_length(vm),
        }
    }

    /// [SpeciesConstructor](https://tc39.es/ecma262/#sec-speciesconstructor)
    pub fn species_constructor(self, vm: &mut Vm, default: Intrinsic) -> JsResult<Value> {
        let species = match Value::from(self).get(vm, Name::constructor)? {
            Value::UNDEFINED => Value::UNDEFINED,
            constructor if constructor.is_object() => constructor.get(vm, WellKnown::Species)?,
            _ => return Err(vm.type_error("The constructor property is not an object")),
        };
        let species = if species.is_nullish() {
            Some(vm.intrinsic(default))
        } else {
            species.as_constructor()
        };
        species
            .map(Value::from)
            .ok_or_else(|| vm.type_error("The species of the constructor is not a constructor"))
    }

    /// [SetIntegrityLevel](https://tc39.es/ecma262/#sec-setintegritylevel)
    pub fn set_integrity_level(self, vm: &mut Vm, level: IntegrityLevel) -> JsResult<bool> {
        if !self.prevent_extensions(vm)? {
            return Ok(false);
        }
        let is_frozen = level == IntegrityLevel::Frozen;
        if self.exotic(vm).is_none() {
            self.lock_named(vm, level);
            self.lock_elements(vm, level);
            self.as_array()
                .filter(|_| is_frozen)
                .into_iter()
                .for_each(|array| array.lock_length(vm));
            return Ok(true);
        }
        for &key in self.own_keys(vm)?.iter() {
            vm.poll()?;
            let mut descriptor = PropertyDescriptor {
                configurable: Some(false),
                ..PropertyDescriptor::default()
            };
            if is_frozen {
                let Some(current) = self.get_own_property(vm, key)? else {
                    continue;
                };
                descriptor.writable = (!current.is_accessor()).then_some(false);
            }
            self.define(vm, key, descriptor)?;
        }
        Ok(true)
    }

    /// [TestIntegrityLevel](https://tc39.es/ecma262/#sec-testintegritylevel)
    pub fn test_integrity_level(self, vm: &mut Vm, level: IntegrityLevel) -> JsResult<bool> {
        let is_ordinary = self.exotic(vm).is_none();
        if self.is_extensible(vm)? || (is_ordinary && !self.are_elements_locked(level)) {
            return Ok(false);
        }
        let keys = if is_ordinary {
            self.named_own_keys(vm)
        } else {
            self.own_keys(vm)?
        };
        for &key in keys.iter() {
            vm.poll()?;
            let Some(property) = self.get_own_property(vm, key)? else {
                continue;
            };
            if level.restrict(property.attributes) != property.attributes {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// Stores an element if that is all that an assignment or a definition would do.
    #[inline]
    pub(crate) fn set_plain_element(self, vm: &mut Vm, index: u32, value: Value) -> bool {
        if self.dense_element(index).is_some() {
            self.elements.get().set_element(vm, index as usize, value);
        } else if !self.has_plain_elements(vm) {
            return false;
        } else if (index as usize) < self.elements.get().capacity() {
            self.elements.get().set_element(vm, index as usize, value);
            self.extend_length_over(index);
        } else {
            self.put_element(vm, index, Property::data(value, Attributes::ALL));
        }
        true
    }
}

impl Vm {
    pub fn cannot_assign(&mut self, receiver: Value, key: PropertyKey) -> Throw {
        let is_closed = |object: Gc<Object>, vm: &mut Vm| {
            !object.shape(vm).is_extensible && object.ordinary_get_own_property(vm, key).is_none()
        };
        let message = match receiver.as_object() {
            None => format!("Cannot create property '{key}' on {receiver:?}"),
            Some(object) if is_closed(object, self) => {
                format!("Cannot add property '{key}', object is not extensible")
            }
            Some(_) => format!("Cannot assign to read only property '{key}'"),
        };
        self.type_error(message)
    }
}
