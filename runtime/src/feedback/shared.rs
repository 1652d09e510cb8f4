//! The one cache that all megamorphic sites, computed keys and built-ins share.
//!
//! It is direct-mapped: a shape, a key and a mode hash to one entry, which a newer access replaces.
//! Beside each entry for a plain read lies a [`Probe`], which says the same in a form that machine
//! code can test. The cache starts small, and grows while it keeps missing.
//!
//! It holds nothing alive. A young collection removes the entries whose cells have died, and a full
//! one empties it. What it holds depends on addresses, so it may change how fast an access is, and
//! nothing else.
#![allow(unsafe_code)]

use std::mem::offset_of;

use super::{AccessMode, Handler, Resolution, shape_of};
use crate::heap::{Gc, Survivors, Values};
use crate::object::{Location, Object, PropertyKey, ShapeId, Shapes};
use crate::tuning::feedback::{MAX_SHARED_CACHE_ENTRIES, MIN_SHARED_CACHE_ENTRIES};
use crate::{JsResult, Value, Vm};

pub struct SharedCache {
    /// The address of the first of `probes`, for machine code.
    pub first_probe: usize,
    /// The bits that the offset of a probe may have.
    pub offset_mask: u32,
    // Untraced: `sweep` removes the dead.
    probes: Vec<Probe>,
    // Untraced: the same.
    entries: Vec<Option<SharedEntry>>,
    /// The indices in use, so that sweeping takes no longer than filling did.
    filled: Vec<usize>,
    /// How many entries have replaced another, since the cache last grew.
    evictions: usize,
}

/// What reading a key from objects of a shape gives.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct Probe {
    pub key: PropertyKey,
    pub shape: ShapeId,
    pub place: Place,
    /// The offset of a field in its cell, or the bits of a constant.
    pub operand: u64,
    /// For a constant: the address of a byte that is 0 once the constant is wrong.
    pub validity: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(u32)]
pub enum Place {
    /// An own data property, in the object itself.
    Inline,
    /// An own data property, in the object's slots.
    Overflow,
    Constant,
    /// All that is known is that the object has no such property of its own.
    NotOwn,
}

/// The validity of a constant that no watch guards.
static ALWAYS_VALID: u64 = u64::MAX;

impl Probe {
    /// A probe's offset is `shape * SHAPE_FACTOR ^ key << KEY_SHIFT`, under the cache's mask.
    pub const SHAPE_FACTOR: u32 = 0x9e5 * size_of::<Probe>() as u32;
    pub const KEY_SHIFT: u32 = 2;

    const EMPTY: Probe = Probe {
        key: PropertyKey::NONE,
        shape: ShapeId::NONE,
        place: Place::NotOwn,
        operand: 0,
        validity: 0,
    };

    fn of(entry: &SharedEntry) -> Probe {
        let access = entry.access;
        let slot = |start: usize, index: u32| (start + index as usize * size_of::<Value>()) as u64;
        let (place, operand) = match entry.resolution.as_ref().map(|it| it.handler) {
            _ if access.mode != AccessMode::Get => return Probe::EMPTY,
            None => (Place::NotOwn, 0),
            Some(Handler::Field(Location::Inline(index))) => {
                (Place::Inline, slot(size_of::<Object>(), index))
            }
            Some(Handler::Field(Location::Overflow(index))) => {
                (Place::Overflow, slot(size_of::<Values>(), index))
            }
            Some(Handler::Constant(value)) => (Place::Constant, value.bits()),
            Some(_) => return Probe::EMPTY,
        };
        let watch = entry.resolution.as_ref().and_then(|it| it.watch.as_ref());
        let validity = match watch {
            Some(watch) => watch.validity.as_ptr() as usize,
            None => &raw const ALWAYS_VALID as usize,
        };
        Probe {
            key: access.key,
            shape: access.shape,
            place,
            operand,
            validity,
        }
    }
}

const _: () = assert!(size_of::<Probe>().is_power_of_two() && offset_of!(Probe, key) == 0);

#[derive(Clone)]
struct SharedEntry {
    access: Access,
    /// None stands for [`Place::NotOwn`].
    resolution: Option<Resolution>,
}

#[derive(Clone, Copy, PartialEq)]
struct Access {
    shape: ShapeId,
    key: PropertyKey,
    mode: AccessMode,
}

/// What a probe says of one cell and one key.
pub(super) enum Probed {
    Own(Value),
    Constant(Value),
    NotOwn,
    Unknown,
}

impl SharedCache {
    pub(crate) fn new() -> SharedCache {
        SharedCache::with_entries(MIN_SHARED_CACHE_ENTRIES)
    }

    fn with_entries(count: usize) -> SharedCache {
        let probes = vec![Probe::EMPTY; count];
        SharedCache {
            first_probe: probes.as_ptr() as usize,
            offset_mask: ((count - 1) * size_of::<Probe>()) as u32,
            probes,
            entries: vec![None; count],
            filled: Vec::new(),
            evictions: 0,
        }
    }

    #[inline(always)]
    fn index_of_read(&self, shape: ShapeId, key: Value) -> usize {
        let hash =
            shape.0.wrapping_mul(Probe::SHAPE_FACTOR) ^ (key.bits() as u32) << Probe::KEY_SHIFT;
        (hash & self.offset_mask) as usize / size_of::<Probe>()
    }

    /// A write lies beside the read of the same property.
    #[inline(always)]
    fn index_of(&self, access: Access) -> usize {
        let is_write = access.mode != AccessMode::Get;
        self.index_of_read(access.shape, access.key.into()) ^ usize::from(is_write)
    }

    /// `key` may be any value: only a property key finds anything.
    #[inline(always)]
    pub(super) fn probe(&self, target: Value, key: Value) -> Probed {
        let Some(cell) = target.as_cell() else {
            return Probed::Unknown;
        };
        let shape = ShapeId(cell.word.get());
        let probe = &self.probes[self.index_of_read(shape, key)];
        if probe.shape != shape || Value::from(probe.key) != key {
            return Probed::Unknown;
        }

        let offset = probe.operand as usize;
        // SAFETY: the probe is for this cell's shape, so a field is that of an object and lies at
        // that offset. The entry beside the probe holds the watch. While that is valid, the
        // object's prototypes hold the constant.
        unsafe {
            let read_field = |base: usize| (*((base + offset) as *const Value)).canonical();
            match probe.place {
                Place::Inline => Probed::Own(read_field(cell.address())),
                Place::Overflow => {
                    let slots = Gc::<Object>::from_address(cell.address()).slots.get();
                    Probed::Own(read_field(slots.address()))
                }
                Place::Constant if *(probe.validity as *const u64) != 0 => {
                    Probed::Constant(Value::from_bits(probe.operand))
                }
                Place::Constant => Probed::Unknown,
                Place::NotOwn => Probed::NotOwn,
            }
        }
    }

    #[inline(always)]
    pub(super) fn find(
        &self,
        shape: ShapeId,
        key: PropertyKey,
        mode: AccessMode,
    ) -> Option<Handler> {
        let access = Access { shape, key, mode };
        let entry = self.entries[self.index_of(access)].as_ref()?;
        if entry.access != access {
            return None;
        }
        entry.resolution.as_ref()?.valid_handler()
    }

    /// Without a resolution, it notes that objects of `shape` have no such property of their own.
    pub(super) fn insert(
        &mut self,
        shape: ShapeId,
        key: PropertyKey,
        mode: AccessMode,
        resolution: Option<Resolution>,
    ) {
        let count = self.entries.len();
        if self.evictions > count && count < MAX_SHARED_CACHE_ENTRIES {
            *self = SharedCache::with_entries(count * 4);
        }

        let access = Access { shape, key, mode };
        let index = self.index_of(access);
        let entry = SharedEntry { access, resolution };
        self.probes[index] = Probe::of(&entry);
        match self.entries[index].replace(entry) {
            Some(_) => self.evictions += 1,
            None => self.filled.push(index),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.retain(|_| false);
    }

    /// Ends a young collection, before `shapes` forgets its dead. The values in a handler need no
    /// look: the prototypes of its shape hold them for as long as it is valid.
    pub(crate) fn sweep(&mut self, shapes: &Shapes, survivors: &Survivors) {
        let is_alive = |shape| survivors.contains(shapes.get(shape));
        self.retain(|entry| {
            let is_result_alive = match entry.resolution.as_ref().map(|it| it.handler) {
                Some(Handler::Add(_, shape)) => is_alive(shape),
                _ => true,
            };
            is_result_alive && is_alive(entry.access.shape) && survivors.contains(entry.access.key)
        });
    }

    fn retain(&mut self, keep: impl Fn(&SharedEntry) -> bool) {
        self.filled.retain(|&index| {
            let is_kept = self.entries[index].as_ref().is_some_and(&keep);
            if !is_kept {
                self.entries[index] = None;
                self.probes[index] = Probe::EMPTY;
            }
            is_kept
        });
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
        let cached = self.shared_cache.find(shape_of(target), key, mode);
        cached.or_else(|| self.learn_shared(target, key, mode))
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
        self.shared_cache.insert(shape, key, mode, resolution);
        Some(handler)
    }
}
