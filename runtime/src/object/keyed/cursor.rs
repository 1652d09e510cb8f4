//! Going through a collection while it changes.
//!
//! Each entry has a *serial*: the number of entries that were added before it. A cursor holds a
//! serial, so it finds its place again after any change, and the table need not know its cursors.
//! Only the entries that a rebuild has moved store theirs. The others follow from their indices.

use std::cell::Cell;

use super::{Collection, Table};
use crate::Value;

/// A place in the order of a collection.
#[derive(Clone, Copy, Default)]
pub struct Cursor {
    /// The entries with a lower serial have been visited.
    serial: u64,
    /// Where to go on, if no entry has moved since.
    index: usize,
}

impl<const IS_MAP: bool, const IS_WEAK: bool> Table<IS_MAP, IS_WEAK> {
    #[inline]
    fn stored_serials(&self) -> &[Cell<u64>] {
        self.serials
            .map_or(&[], |serials| &serials.as_u64s()[..self.moved])
    }

    #[inline]
    pub(super) fn serial_of(&self, index: usize) -> u64 {
        let stored = self.stored_serials().get(index);
        stored.map_or(self.serial_base + index as u64, Cell::get)
    }

    /// The index of the first entry that `cursor` has not visited, which may be a gap.
    #[inline]
    fn index_at(&self, cursor: Cursor) -> usize {
        let stored = self.stored_serials();
        if cursor.serial >= self.serial_base + stored.len() as u64 {
            return (cursor.serial - self.serial_base) as usize;
        }
        let visited = stored.get(cursor.index.wrapping_sub(1));
        if visited.is_some_and(|serial| serial.get() + 1 == cursor.serial) {
            return cursor.index;
        }
        stored.partition_point(|serial| serial.get() < cursor.serial)
    }
}

impl<const IS_MAP: bool, const IS_WEAK: bool> Collection<IS_MAP, IS_WEAK> {
    /// The key and the value at `cursor`, which moves past them.
    #[inline]
    pub fn advance(self, cursor: &mut Cursor) -> Option<(Value, Value)> {
        let table = self.data();
        let start = table.index_at(*cursor).max(table.first.get());
        let index = table.live_indices(start).next()?;
        *cursor = Cursor {
            serial: table.serial_of(index) + 1,
            index: index + 1,
        };
        Some((table.key(index).get(), table.value(index).get()))
    }

    /// No more entries than this are left for `cursor`.
    pub(crate) fn most_remaining(self, cursor: Cursor) -> usize {
        let table = self.data();
        let places = table.used.get() - table.index_at(cursor);
        places.min(table.size.get())
    }

    /// The keys and values. The collection may change between any two steps.
    pub fn entries(self) -> impl Iterator<Item = (Value, Value)> {
        let mut cursor = Cursor::default();
        std::iter::from_fn(move || self.advance(&mut cursor))
    }
}
