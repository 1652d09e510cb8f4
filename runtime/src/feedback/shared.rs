//! The one cache that all megamorphic sites, computed keys and built-ins share.

use super::{AccessMode, Handler, Resolution, shape_of};
use crate::heap::Gc;
use crate::object::{Attributes, Found, Location, Object, PropertyKey, ShapeId};
use crate::tuning::feedback::SHARED_CACHE_ENTRIES;
use crate::{JsResult, Value, Vm};

#[derive(Clone)]
struct SharedEntry {
    access: (ShapeId, PropertyKey, AccessMode),
    resolution: Resolution,
}

/// It holds nothing alive, and each collection empties it.
#[derive(Default)]
pub(crate) struct SharedCache {
    entries: Vec<Option<SharedEntry>>,
    filled: Vec<usize>,
}

impl SharedCache {
    pub(crate) fn clear(&mut self) {
        self.filled
            .drain(..)
            .for_each(|index| self.entries[index] = None);
    }

    #[inline(always)]
    fn find(&self, shape: ShapeId, key: PropertyKey, mode: AccessMode) -> Option<Handler> {
        let entry = self
            .entries
            .get(SharedCache::index(shape, key, mode))?
            .as_ref();
        entry
            .filter(|entry| entry.access == (shape, key, mode))?
            .resolution
            .valid_handler()
    }

    fn insert(
        &mut self,
        shape: ShapeId,
        key: PropertyKey,
        mode: AccessMode,
        resolution: Resolution,
    ) {
        let index = SharedCache::index(shape, key, mode);
        self.entries.resize(SHARED_CACHE_ENTRIES, None);
        if self.entries[index]
            .replace(SharedEntry {
                access: (shape, key, mode),
                resolution,
            })
            .is_none()
        {
            self.filled.push(index);
        }
    }

    #[inline]
    fn index(shape: ShapeId, key: PropertyKey, mode: AccessMode) -> usize {
        let key = (Value::from(key).bits() >> 3) as usize + usize::from(mode != AccessMode::Get);
        (key ^ (shape.0 as usize).wrapping_mul(0x9e5)) % SHARED_CACHE_ENTRIES
    }
}

impl Vm {
    #[inline(always)]
    pub(crate) fn shared_handler(
        &mut self,
        target: Value,
        key: PropertyKey,
        mode: AccessMode,
    ) -> Option<Handler> {
        self.shared_cache
            .find(shape_of(target), key, mode)
            .or_else(|| self.learn_shared(target, key, mode))
    }

    /// The place of an own property that may simply be read or assigned, for a key that needs no
    /// conversion.
    #[inline(always)]
    pub(crate) fn own_field(
        &mut self,
        target: Value,
        key: Value,
        mode: AccessMode,
    ) -> Option<(Gc<Object>, Location)> {
        let (object, key) = (target.as_object()?, PropertyKey::for_lookup(key)?);
        match self.shared_cache.find(object.shape_id(), key, mode) {
            Some(Handler::Field(location)) => Some((object, location)),
            Some(_) => None,
            None => self
                .find_own_field(object, key, mode)
                .map(|location| (object, location)),
        }
    }

    /// Keys that vary seldom come back if they are missing, and a dictionary's would flood the
    /// cache.
    #[inline(never)]
    fn find_own_field(
        &mut self,
        object: Gc<Object>,
        key: PropertyKey,
        mode: AccessMode,
    ) -> Option<Location> {
        let shape = object.shape(self);
        let is_plain =
            |found: &Found| found.attributes == Attributes::ALL && shape.class.exotic().is_none();
        let found = shape
            .lookup(key)
            .filter(is_plain)
            .filter(|_| mode != AccessMode::Define)?;
        if shape.is_unique() {
            return (mode == AccessMode::Get || found.is_mutable).then_some(found.location);
        }
        let resolution = Resolution {
            handler: Handler::Field(found.location),
            watch: None,
        };
        self.shared_cache.insert(shape.id, key, mode, resolution);
        Some(found.location)
    }

    /// Assigns or defines a property through the shared cache, which a dictionary would only flood.
    #[inline]
    pub fn put_cached(
        &mut self,
        object: Gc<Object>,
        key: PropertyKey,
        value: Value,
        mode: AccessMode,
    ) -> JsResult<()> {
        let is_cached = key.as_index().is_none() && !object.shape(self).is_unique();
        let handler = if is_cached {
            self.shared_handler(object.into(), key, mode)
        } else {
            None
        };
        self.put_by_handler(handler, object.into(), key, value, mode)
    }

    #[inline(never)]
    fn learn_shared(
        &mut self,
        target: Value,
        key: PropertyKey,
        mode: AccessMode,
    ) -> Option<Handler> {
        let (shape, resolution) = self.resolve_for(target, key, mode);
        let handler = resolution.as_ref()?.handler;
        self.shared_cache.insert(shape, key, mode, resolution?);
        Some(handler)
    }
}
