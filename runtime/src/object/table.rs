//! The named properties of a shape, in the order of their creation. An entry's index is its slot's.

use super::{Attributes, IntegrityLevel, PropertyKey};
use crate::Value;

/// Tables up to this size are searched from end to end.
const MAX_LINEAR: usize = 8;
const VACANT: u32 = u32::MAX;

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

#[derive(Clone, Default)]
pub(crate) struct PropertyTable {
    // Untraced: each shape traces the keys that it has added.
    pub entries: Vec<Entry>,
    /// An open-addressed hash table of indices into `entries`, which is empty while those are few.
    /// Its size is a power of two, and it is at most half full. A deleted entry keeps its place.
    index: Box<[u32]>,
    pub deleted: usize,
    /// False only if `for-in` has nothing to list here.
    pub may_be_listed: bool,
}

impl PropertyTable {
    // Untraced: the table takes them over.
    pub fn of(entries: Vec<Entry>) -> PropertyTable {
        let mut table = PropertyTable {
            may_be_listed: entries.iter().any(Entry::is_listed),
            entries,
            ..PropertyTable::default()
        };
        table.rebuild_index();
        table
    }

    #[inline]
    pub fn find(&self, key: PropertyKey) -> Option<usize> {
        if self.index.is_empty() {
            return self.entries.iter().position(|entry| entry.key == key);
        }
        let mask = self.index.len() - 1;
        let mut place = hash(key);
        loop {
            let index = self.index[place & mask] as usize;
            // No entry has the index `VACANT`.
            if self.entries.get(index)?.key == key {
                return Some(index);
            }
            place += 1;
        }
    }

    #[inline]
    pub fn push(&mut self, entry: Entry) {
        self.entries.push(entry);
        self.may_be_listed |= entry.is_listed();
        if self.entries.len() * 2 > self.index.len() {
            self.rebuild_index();
        } else {
            self.add_to_index(self.entries.len() - 1);
        }
    }

    #[inline]
    fn add_to_index(&mut self, index: usize) {
        let mask = self.index.len() - 1;
        let mut place = hash(self.entries[index].key);
        while self.index[place & mask] != VACANT {
            place += 1;
        }
        self.index[place & mask] = index as u32;
    }

    fn rebuild_index(&mut self) {
        if self.entries.len() <= MAX_LINEAR {
            return;
        }
        self.index = vec![VACANT; (self.entries.len() * 3).next_power_of_two()].into();
        for index in 0..self.entries.len() {
            if self.entries[index].key != PropertyKey::NONE {
                self.add_to_index(index);
            }
        }
    }

    /// `entry` has the key of the one that it replaces.
    pub fn replace(&mut self, index: usize, entry: Entry) {
        self.entries[index] = entry;
        self.may_be_listed |= entry.is_listed();
    }

    pub fn delete(&mut self, index: usize) {
        self.entries[index].key = PropertyKey::NONE;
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
        // More entries usually follow, as when a function gets its properties.
        let mut entries = Vec::with_capacity((length + 1).max(MAX_LINEAR));
        entries.extend_from_slice(&self.entries[..length]);
        PropertyTable::of(entries)
    }

    /// Drops the entries after the first `length`. Their keys may be dead.
    pub fn truncate(&mut self, length: usize) {
        *self = self.prefix(length);
    }

    /// What it takes in Rust's heap.
    pub fn bytes(&self) -> usize {
        let entries = self.entries.capacity() * size_of::<Entry>();
        let index = size_of_val(&*self.index);
        size_of::<PropertyTable>() + entries + index
    }
}

/// It goes by the key's address, which decides nothing but the place in the index.
#[inline]
fn hash(key: PropertyKey) -> usize {
    // The addresses of keys are often evenly spaced, which one product alone would leave in runs.
    let product = u128::from(Value::from(key).bits()) * 0x9e37_79b9_7f4a_7c15;
    ((product >> 64) as u64 ^ (product as u64) >> 32) as u32 as usize
}
