//! The named properties of a shape, in the order of their creation. An entry's index is its slot's.

use rustc_hash::FxHashMap;

use super::{Attributes, IntegrityLevel, PropertyKey};

/// Tables up to this size are searched from end to end.
const MAX_LINEAR: usize = 8;

#[derive(Clone, Copy)]
pub(crate) struct Entry {
    pub key: PropertyKey,
    pub attributes: Attributes,
    pub history: History,
}

impl Entry {
    /// Whether it is enumerable, and its key a string.
    #[inline]
    pub fn is_listed(&self) -> bool {
        self.attributes.contains(Attributes::ENUMERABLE) && self.key.as_name().is_some()
    }
}

/// What has happened to a property of an object that has a shape of its own.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum History {
    /// A built-in's property whose value is not made yet; the number is its row in the built-in's
    /// table.
    Deferred(u16),
    /// Overwritten so often. Every write is seen, so caches and compiled code may take the value
    /// for a constant.
    Stable(u8),
    /// Caches write to it unseen.
    Mutable,
}

#[derive(Default)]
pub(crate) struct PropertyTable {
    // Untraced: each shape traces the keys that it has added.
    pub entries: Vec<Entry>,
    // Untraced: it has only keys of `entries`.
    index: FxHashMap<PropertyKey, u32>,
    pub deleted: usize,
    /// False only if `for-in` has nothing to list here.
    pub may_be_listed: bool,
}

impl PropertyTable {
    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<usize> {
        if self.entries.len() <= MAX_LINEAR {
            return self.entries.iter().position(|entry| entry.key == key);
        }
        self.index.get(&key).map(|&index| index as usize)
    }

    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        self.may_be_listed |= entry.is_listed();
        let unindexed = match self.entries.len() - 1 {
            ..MAX_LINEAR => return,
            MAX_LINEAR => 0,
            last => last,
        };
        let live = self.entries[unindexed..]
            .iter()
            .zip(unindexed as u32..)
            .filter(|(entry, _)| entry.key != PropertyKey::NONE);
        self.index
            .extend(live.map(|(entry, index)| (entry.key, index)));
    }

    /// `entry` has the key of the one that it replaces.
    pub fn replace(&mut self, index: usize, entry: Entry) {
        self.entries[index] = entry;
        self.may_be_listed |= entry.is_listed();
    }

    pub fn delete(&mut self, index: usize) {
        self.index.remove(&std::mem::replace(
            &mut self.entries[index].key,
            PropertyKey::NONE,
        ));
        self.deleted += 1;
    }

    /// Gives every property the attributes that it has in a sealed or frozen object.
    pub fn lock(&mut self, level: IntegrityLevel) {
        for entry in &mut self.entries {
            *entry = level.lock(*entry);
        }
    }

    /// A copy of the first `length` entries.
    pub fn prefix(&self, length: usize) -> PropertyTable {
        let mut copy = PropertyTable::default();
        // One more entry usually follows.
        copy.entries.reserve_exact(length + 1);
        if length > MAX_LINEAR {
            copy.index.reserve(length + 1);
        }
        for &entry in &self.entries[..length] {
            copy.push(entry);
        }
        copy
    }

    /// Drops the entries after the first `length`. Their keys may be dead.
    pub fn truncate(&mut self, length: usize) {
        *self = self.prefix(length);
    }

    /// What it takes in Rust's heap.
    pub fn bytes(&self) -> usize {
        let entries = self.entries.capacity() * size_of::<Entry>();
        let index = self.index.capacity() * size_of::<(PropertyKey, u32)>();
        size_of::<PropertyTable>() + entries + index
    }
}
