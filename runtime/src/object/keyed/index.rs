//! Finding the entry of a key.
//!
//! The index is an open-addressed hash table with two slots for each entry that there is room for.
//! A slot has the number of its entry in its low bits, and some bits of the key's hash in the
//! others. So a search seldom looks at an entry other than the one that it wants.
//!
//! Objects and symbols are hashed by address, which never changes and decides nothing but the slot.

use std::cell::Cell;
use std::hash::BuildHasher;

use rustc_hash::FxBuildHasher;

use super::canonical;
use crate::bigint::JsBigInt;
use crate::heap::{Bytes, Gc};
use crate::{Value, Vm};

const VACANT: u32 = 0;
/// The slot of a deleted entry. A search goes on past it, and an insertion may take it.
const DELETED: u32 = 1;
/// What is added to the index of an entry to give its number.
const FIRST_NUMBER: u32 = 2;

/// A key in its canonical form, with its hash.
#[derive(Clone, Copy)]
pub(super) struct Key {
    pub value: Value,
    hash: u32,
    has_contents: bool,
}

impl Key {
    #[inline(always)]
    pub fn new(vm: &mut Vm, value: Value) -> Key {
        let value = canonical(value);
        let contents = match value.as_string() {
            Some(string) => Some(string.content_hash(vm).into()),
            None => value.as_bigint().map(hash_bigint),
        };
        let bits = contents.unwrap_or(value.bits());
        let hash = ((bits ^ bits >> 32).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) as u32;
        Key {
            value,
            hash,
            has_contents: contents.is_some(),
        }
    }

    /// `other` is a key of a table, or the hole. Hashing has flattened both.
    #[inline(always)]
    pub fn is(self, vm: &mut Vm, other: Value) -> bool {
        self.value == other || self.has_contents && self.has_contents_of(vm, other)
    }

    fn has_contents_of(self, vm: &mut Vm, other: Value) -> bool {
        Key::new(vm, other).hash == self.hash && self.value.same_value(vm, other)
    }
}

#[inline(never)]
fn hash_bigint(bigint: Gc<JsBigInt>) -> u64 {
    FxBuildHasher.hash_one(bigint.integer())
}

#[derive(Clone, Copy)]
pub(super) struct Index<'a>(&'a [Cell<u32>]);

/// A slot that holds the entry of a key, or may be given it.
#[derive(Clone, Copy)]
pub(super) struct Slot<'a> {
    cell: &'a Cell<u32>,
    /// The bits of the key's hash that go into the slot.
    tag: u32,
}

impl<'a> Index<'a> {
    /// The size of the index for `capacity` entries, which is a power of two.
    pub fn bytes_for(capacity: usize) -> usize {
        2 * capacity * size_of::<u32>()
    }

    #[inline(always)]
    pub fn of(bytes: Gc<Bytes>) -> Index<'a> {
        Index(bytes.as_u32s())
    }

    /// The first entry for which `is_wanted` holds among those that may have `key`, with its slot.
    /// If there is none, the slot is one that the key can take.
    #[inline(always)]
    pub fn search(
        self,
        key: Key,
        mut is_wanted: impl FnMut(usize) -> bool,
    ) -> (Option<usize>, Slot<'a>) {
        let mask = self.0.len() as u32 - 1;
        // The top bits of the hash are its best, and choose the first slot.
        let hash = key.hash.rotate_left(self.0.len().trailing_zeros());
        let tag = hash & !mask;
        let mut place = hash;
        let mut stride = 0;
        let mut reusable = None;
        loop {
            let cell = &self.0[(place & mask) as usize];
            match cell.get() {
                VACANT => {
                    let cell = reusable.unwrap_or(cell);
                    return (None, Slot { cell, tag });
                }
                DELETED => reusable = reusable.or(Some(cell)),
                bits if bits & !mask == tag => {
                    let entry = ((bits & mask) - FIRST_NUMBER) as usize;
                    if is_wanted(entry) {
                        return (Some(entry), Slot { cell, tag });
                    }
                }
                _ => {}
            }
            stride += 1;
            place = place.wrapping_add(stride);
        }
    }

    /// `key` is not there yet.
    #[inline(always)]
    pub fn add(self, key: Key, entry: usize) {
        let (_, slot) = self.search(key, |_| false);
        slot.fill(entry);
    }
}

impl Slot<'_> {
    #[inline(always)]
    pub fn fill(self, entry: usize) {
        self.cell.set(self.tag | (entry as u32 + FIRST_NUMBER));
    }

    #[inline(always)]
    pub fn delete(self) {
        self.cell.set(DELETED);
    }
}
