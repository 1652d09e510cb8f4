//! The write barrier, which lets a young collection skip the old cells.

use super::{Gc, Header, Heap};
use crate::Value;

impl Heap {
    /// Call this when `cell` gets a reference to another cell.
    #[inline]
    pub fn write_barrier<T>(&mut self, cell: Gc<T>) {
        if cell.erase().needs_barrier.get() {
            self.remember(cell.erase());
        }
    }

    #[cold]
    fn remember(&mut self, cell: Gc<Header>) {
        cell.needs_barrier.set(false);
        self.remembered.push(cell);
    }

    /// A barrier for a writer that does not know which cell it writes to: `value` will survive the
    /// next collection.
    pub fn promote(&mut self, value: impl Into<Value>) {
        if let Some(cell) = value.into().as_cell()
            && cell.is_young()
        {
            self.promoted.push(cell);
        }
    }
}
