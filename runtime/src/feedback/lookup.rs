//! Lookups that no site's own cache can answer: of a name on many shapes, or of a computed key.
//!
//! Nearly all of them are *plain*: they find a data property or nothing, run no JavaScript, throw
//! nothing and change no shape. [`Vm::look_up`] does those and declines the others, so compiled
//! code can treat it as a load with a guard, and keep what it knows about the heap.
//!
//! Whether a lookup is plain depends only on the objects, and never on what the shared cache holds.

use super::property::read_by_handler;
use super::shared::Probed;
use super::{AccessMode, Handler, Resolution};
use crate::function;
use crate::heap::Gc;
use crate::object::{Attributes, Class, Location, Object, Property, PropertyKey, TypedArray};
use crate::string::{JsString, Name};
use crate::{Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Query {
    /// `target.name`. The key is a property key, and no index.
    Named,
    /// `target[key]`
    Computed,
    /// `key in target`
    Has,
    /// `Object.hasOwn(target, key)`
    HasOwn,
}

/// A search has met an object that decides for itself.
struct Intercepted;

impl Vm {
    /// None unless the lookup is plain.
    #[inline(always)]
    pub fn look_up(&mut self, query: Query, target: Value, key: Value) -> Option<Value> {
        let is_read = matches!(query, Query::Named | Query::Computed);
        match self.shared_cache.probe(target, key) {
            Probed::Own(value) | Probed::Constant(value) if is_read => Some(value),
            Probed::Own(_) => Some(Value::TRUE),
            Probed::NotOwn if query == Query::HasOwn => Some(Value::FALSE),
            _ if query == Query::Named => self.read_named(target, key),
            _ => self.look_up_computed(query, target, key),
        }
    }

    #[inline(never)]
    fn read_named(&mut self, target: Value, key: Value) -> Option<Value> {
        let key = PropertyKey::for_lookup(key)?;
        if self.would_materialize(target, key) {
            return None;
        }
        read_by_handler(self.shared_handler(target, key, AccessMode::Get)?, target)
    }

    /// A function gets a shape of its own when one of its own properties is wanted.
    #[inline]
    fn would_materialize(&self, target: Value, key: PropertyKey) -> bool {
        target.as_object().is_some_and(|object| {
            object.is_plain_function()
                && object.shape(self).is_lazy_function()
                && function::is_own_key(self, key)
        })
    }

    /// It never asks `resolve`, which makes watches. Whether a prototype's property is watched
    /// matters to later decisions, and must not depend on what the cache holds.
    #[inline(never)]
    fn look_up_computed(&mut self, query: Query, target: Value, key: Value) -> Option<Value> {
        if query == Query::Computed
            && let Some(index @ 0..) = key.as_int()
            && let Some(element) = self.read_element(target, index as usize)
        {
            return Some(element);
        }

        let key = self.plain_key(key)?;
        let Some(object) = target.as_object() else {
            let is_read = query == Query::Computed;
            return is_read.then(|| self.read_from_primitive(target, key))?;
        };
        if self.would_materialize(target, key) {
            return None;
        }

        let mut found = self.find_own_caching(object, key).ok()?;
        if found.is_none() && key.is_private() {
            // It is never inherited, and reading it throws.
            return (query != Query::Computed).then_some(Value::FALSE);
        }
        if found.is_none() && query != Query::HasOwn {
            found = self.find_from(object.shape(self).prototype, key).ok()?;
        }
        match query {
            Query::Named | Query::Computed => plain_value(found),
            Query::Has | Query::HasOwn => Some(found.is_some().into()),
        }
    }

    /// An element that an array, a typed array or a string has.
    #[inline(always)]
    fn read_element(&mut self, target: Value, index: usize) -> Option<Value> {
        if let Some(array) = target.cast::<TypedArray>() {
            return array.fixed_number(self, index);
        }
        if let Some(string) = target.as_string() {
            let unit = string.chars(self).get(index)?;
            return Some(JsString::from_unit(self, unit).into());
        }
        target.as_object()?.dense_element(index as u32)
    }

    /// None for an object, whose conversion runs JavaScript, and for a BigInt, whose may take long.
    #[inline(always)]
    fn plain_key(&mut self, key: Value) -> Option<PropertyKey> {
        let is_plain =
            key.as_cell().is_none() || key.as_string().is_some() || key.as_symbol().is_some();
        is_plain.then(|| key.to_property_key(self).ok())?
    }

    fn read_from_primitive(&mut self, target: Value, key: PropertyKey) -> Option<Value> {
        if target.is_nullish() || key.is_private() {
            return None;
        }
        if let Some(string) = target.as_string() {
            if key.is(self, Name::length) {
                return Some(string.length.into());
            }
            let index = key.as_index().map(|index| index as usize);
            if let Some(unit) = index.and_then(|index| self.read_element(target, index)) {
                return Some(unit);
            }
        }
        let Class::Primitive(prototype) = self.shape(super::shape_of(target)).class else {
            return None;
        };
        let prototype = self.intrinsic(prototype);
        plain_value(self.find_from(Some(prototype), key).ok()?)
    }

    /// The own property. If a shared shape tells the answer, the cache learns it.
    #[inline(always)]
    fn find_own_caching(
        &mut self,
        object: Gc<Object>,
        key: PropertyKey,
    ) -> Result<Option<Property>, Intercepted> {
        if object.interceptor(self, key).is_some() {
            return Err(Intercepted);
        }
        let shape = object.shape(self);
        let is_length = shape.class == Class::Array && key.is(self, Name::length);
        if shape.is_unique() || key.as_index().is_some() || is_length {
            return Ok(object.ordinary_get_own_property(self, key));
        }

        let probed = self.shared_cache.probe(object.into(), key.into());
        match probed {
            Probed::Own(value) => return Ok(Some(Property::data(value, Attributes::ALL))),
            Probed::NotOwn => return Ok(None),
            Probed::Constant(_) | Probed::Unknown => {}
        }
        let Some(found) = shape.lookup(key) else {
            if matches!(probed, Probed::Unknown) {
                self.shared_cache
                    .insert(shape.id, key, AccessMode::Get, None);
            }
            return Ok(None);
        };
        if !found.attributes.contains(Attributes::ACCESSOR) {
            let field = Resolution::unwatched(Handler::Field(found.location));
            self.shared_cache
                .insert(shape.id, key, AccessMode::Get, Some(field));
        }
        Ok(Some(Property {
            value: object.load(found.location),
            attributes: found.attributes,
        }))
    }

    /// Searches `first` and its prototypes.
    fn find_from(
        &mut self,
        first: Option<Gc<Object>>,
        key: PropertyKey,
    ) -> Result<Option<Property>, Intercepted> {
        let mut next = first;
        while let Some(object) = next {
            if object.interceptor(self, key).is_some() {
                return Err(Intercepted);
            }
            if let Some(property) = object.ordinary_get_own_property(self, key) {
                return Ok(Some(property));
            }
            next = object.shape(self).prototype;
        }
        Ok(None)
    }

    /// The place of an own property that may simply be assigned, for a key that needs no
    /// conversion.
    #[inline(always)]
    pub(super) fn assignable_field(
        &mut self,
        target: Value,
        key: Value,
        mode: AccessMode,
    ) -> Option<(Gc<Object>, Location)> {
        let object = target.as_object()?;
        let key = PropertyKey::for_lookup(key)?;
        let shape = object.shape(self);
        if !shape.is_unique() {
            return match self.shared_cache.find(shape.id, key, mode)? {
                Handler::Field(location) => Some((object, location)),
                _ => None,
            };
        }

        // The keys of a dictionary would flood the cache.
        let found = shape.lookup(key)?;
        let is_plain = found.attributes == Attributes::ALL && shape.class.exotic().is_none();
        let is_assignable = is_plain && found.is_mutable && mode != AccessMode::Define;
        is_assignable.then_some((object, found.location))
    }
}

/// What reading gives, unless that takes a getter.
fn plain_value(found: Option<Property>) -> Option<Value> {
    match found {
        None => Some(Value::UNDEFINED),
        Some(property) if !property.is_accessor() => Some(property.value),
        Some(property) => property.getter().is_undefined().then_some(Value::UNDEFINED),
    }
}
