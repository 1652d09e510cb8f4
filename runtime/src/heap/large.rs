//! Cells that are too large for a block. Each has memory of its own, from Rust's allocator.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};

use super::{Gc, Header, Survivors};

#[derive(Default)]
pub(super) struct LargeCells {
    cells: Vec<LargeCell>,
    /// Where the cell that last gave up a word was. A queue gives up one after another.
    last_trimmed: usize,
}

impl LargeCells {
    /// The address of `size` zeroed bytes.
    pub fn allocate(&mut self, size: usize) -> usize {
        self.cells.push_mut(LargeCell::new(size)).address
    }

    /// Prepares for [`LargeCells::cell_at`].
    pub fn sort(&mut self) {
        self.cells.sort_by_key(|large| large.address);
    }

    /// The cell around `address`, which may be any number.
    pub fn cell_at(&self, address: usize) -> Option<Gc<Header>> {
        let below = self.cells.partition_point(|large| large.address <= address);
        let large = &self.cells[below.checked_sub(1)?];
        (address < large.memory + large.layout.size()).then(|| large.cell())
    }

    pub fn iter(&self) -> impl Iterator<Item = Gc<Header>> {
        self.cells.iter().map(LargeCell::cell)
    }

    /// Makes `cell` begin one word later, if it is large. The caller must write a header at the
    /// address that this returns.
    pub fn give_up_first_word(&mut self, cell: Gc<Header>) -> Option<usize> {
        let is_owner = |large: &LargeCell| large.address == cell.address();
        if !self.cells.get(self.last_trimmed).is_some_and(is_owner) {
            self.last_trimmed = self.cells.iter().rposition(is_owner)?;
        }
        let large = &mut self.cells[self.last_trimmed];
        large.address += size_of::<Header>();
        Some(large.address)
    }

    /// Frees the dead cells, and returns the bytes of the others.
    pub fn release(&mut self, survivors: &Survivors) -> usize {
        self.cells.retain(|large| survivors.contains(large.cell()));
        self.cells.iter().map(|large| large.layout.size()).sum()
    }
}

struct LargeCell {
    /// Where the header is. It moves forward when the cell gives up its first word.
    address: usize,
    memory: usize,
    layout: Layout,
}

impl LargeCell {
    fn new(size: usize) -> LargeCell {
        let layout = Layout::array::<u64>(size.div_ceil(8))
            .expect("sizes are checked against the heap limit");
        // SAFETY: the layout is not empty.
        let memory = unsafe { alloc::alloc_zeroed(layout) } as usize;
        if memory == 0 {
            alloc::handle_alloc_error(layout);
        }
        LargeCell {
            address: memory,
            memory,
            layout,
        }
    }

    fn cell(&self) -> Gc<Header> {
        // SAFETY: the cell lives as long as this owner.
        unsafe { Gc::from_address(self.address) }
    }
}

impl Drop for LargeCell {
    fn drop(&mut self) {
        // SAFETY: the memory came from `alloc_zeroed` with this layout.
        unsafe { alloc::dealloc(self.memory as *mut u8, self.layout) };
    }
}
