//! Dropping the Rust data of dead cells.
//!
//! Sweeping only zeroes memory, so the cells that need to be dropped are listed here. They are
//! dropped in the order of their allocation, so a `Drop` must not look at another cell.
#![allow(unsafe_code)]

use super::{Gc, Header, Survivors};

#[derive(Default)]
pub(super) struct Finalizers {
    list: Vec<Finalizer>,
    /// So many at the start of the list belong to old cells.
    old_count: usize,
}

struct Finalizer {
    cell: Gc<Header>,
    drop: unsafe fn(usize),
}

impl Finalizers {
    /// # Safety
    /// `cell` must be new, and have been allocated as a `T`.
    #[inline]
    pub unsafe fn add<T>(&mut self, cell: Gc<T>) {
        self.list.push(Finalizer {
            cell: cell.erase(),
            // SAFETY: a finalizer runs once, on the cell that it was made for.
            drop: |address| unsafe { (address as *mut T).drop_in_place() },
        });
    }

    pub fn cells(&self) -> impl Iterator<Item = Gc<Header>> {
        self.list.iter().map(|finalizer| finalizer.cell)
    }

    /// Drops the cells that marking has not reached. Their memory must not have been freed yet.
    pub fn drop_dead(&mut self, survivors: &Survivors, is_full: bool) {
        let first_mortal = if is_full { 0 } else { self.old_count };
        let is_dead = |finalizer: &mut Finalizer| !survivors.contains(finalizer.cell);
        for finalizer in self.list.extract_if(first_mortal.., is_dead) {
            // SAFETY: the cell is unreachable, and its memory is reused only after this.
            unsafe { (finalizer.drop)(finalizer.cell.address()) };
        }

        self.old_count = self.list.len();
        if is_full {
            self.list.shrink_to(2 * self.list.len());
        }
    }
}

impl Drop for Finalizers {
    fn drop(&mut self) {
        for finalizer in self.list.drain(..) {
            // SAFETY: the heap is being dropped, and frees its memory only after this.
            unsafe { (finalizer.drop)(finalizer.cell.address()) };
        }
    }
}
