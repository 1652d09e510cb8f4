//! Cells that are too large for a block. Each has memory of its own, from Rust's allocator.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};

use super::{Gc, Header, Survivors, Values};

#[derive(Default)]
pub(super) struct LargeCells {
    cells: Vec<LargeCell>,
}

impl LargeCells {
    /// The address of `size` zeroed bytes.
    pub fn allocate(&mut self, size: usize) -> usize {
        self.cells.push_mut(LargeCell::new(size)).address
    }

    /// Prepares for the methods below.
    pub fn sort(&mut self) {
        for large in &mut self.cells {
            large.skip_words_given_up();
        }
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

    /// Frees the dead cells, and returns the bytes of the others.
    pub fn release(&mut self, survivors: &Survivors) -> usize {
        self.cells.retain(|large| survivors.contains(large.cell()));
        self.cells.iter().map(|large| large.layout.size()).sum()
    }
}

struct LargeCell {
    /// Where the header was at the last collection.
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

    /// Storage that gives up its first words leaves an empty header in each.
    fn skip_words_given_up(&mut self) {
        while self
            .cell()
            .cast::<Values>()
            .is_some_and(|values| values.capacity() == 0)
        {
            self.address += size_of::<Header>();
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
