//! The one cache that all megamorphic sites, computed keys and built-ins share.
//!
//! It is direct-mapped: a shape, a key and a mode hash to one entry, which a newer access replaces.
//! It holds nothing alive, so each collection empties it.

use super::{AccessMode, Handler, Resolution, shape_of};
use crate::heap::Gc;
use crate::object::{Attributes, Location, Object, PropertyKey, ShapeId};
use crate::tuning::feedback::SHARED_CACHE_ENTRIES;
use crate::{JsResult, Value, Vm};

#[derive(Default)]
pub(crate) struct SharedCache {
    /// Empty until the first insertion.
    // Untraced: each collection empties it.
    entries: Vec<Option<SharedEntry>>,
    /// The indices of the entries in use, so that clearing takes no longer than filling did.
    filled: Vec<usize>,
}

#[derive(Clone)]
struct SharedEntry {
    access: Access,
    resolution: Resolution,
}

#[derive(Clone, Copy, PartialEq)]
struct Access {
    shape: ShapeId,
    key: PropertyKey,
    mode: AccessMode,
}

impl Access {
    #[inline]
    fn index(self) -> usize {
        let key = (Value::from(self.key).bits() >> 3) as usize;
        let is_write = usize::from(self.mode != AccessMode::Get);
        let shape = (self.shape.0 as usize).wrapping_mul(0x9e5);
        ((key + is_write) ^ shape) % SHARED_CACHE_ENTRIES
    }
}

impl SharedCache {
    pub(crate) fn clear(&mut self) {
        for index in self.filled.drain(..) {
            self.entries[index] = None;
        }
    }

    #[inline(always)]
    fn find(&self, access: Access) -> Option<Handler> {
        let entry = self.entries.get(access.index())?.as_ref()?;
        if entry.access != access {
            return None;
        }
        entry.resolution.valid_handler()
    }

    fn insert(&mut self, access: Access, resolution: Resolution) {
        self.entries.resize(SHARED_CACHE_ENTRIES, None);
        let index = access.index();
        if self.entries[index].is_none() {
            self.filled.push(index);
        }
        self.entries[index] = Some(SharedEntry { access, resolution });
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
        let shape = shape_of(target);
        let cached = self.shared_cache.find(Access { shape, key, mode });
        cached.or_else(|| self.learn_shared(target, key, mode))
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
        let object = target.as_object()?;
        let key = PropertyKey::for_lookup(key)?;
        let shape = object.shape_id();
        let location = match self.shared_cache.find(Access { shape, key, mode }) {
            Some(Handler::Field(location)) => location,
            Some(_) => return None,
            None => self.find_own_field(object, key, mode)?,
        };
        Some((object, location))
    }

    /// It caches only a field of a shared shape. A computed key that is missing seldom comes back,
    /// and the keys of a dictionary would flood the cache.
    #[inline(never)]
    fn find_own_field(
        &mut self,
        object: Gc<Object>,
        key: PropertyKey,
        mode: AccessMode,
    ) -> Option<Location> {
        let shape = object.shape(self);
        let found = shape.lookup(key)?;
        let is_plain = found.attributes == Attributes::ALL && shape.class.exotic().is_none();
        if !is_plain || mode == AccessMode::Define {
            return None;
        }
        if shape.is_unique() {
            return (mode == AccessMode::Get || found.is_mutable).then_some(found.location);
        }

        let shape = shape.id;
        let resolution = Resolution::unwatched(Handler::Field(found.location));
        self.shared_cache
            .insert(Access { shape, key, mode }, resolution);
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
        let resolution = resolution?;
        let handler = resolution.handler;
        self.shared_cache
            .insert(Access { shape, key, mode }, resolution);
        Some(handler)
    }
}
