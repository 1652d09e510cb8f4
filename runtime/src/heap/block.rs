//! Blocks: aligned memory that holds cells of one size, and the bitmap of those that survived.
//!
//! A collection only sets bits. A block is swept later, when its size class runs out of room: the
//! gaps between the marked cells are zeroed, and become the runs that cells are allocated from.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ops::Range;

use super::cell::{CellKind, Gc, Header};

pub const BLOCK_SIZE: usize = 16 * 1024;
/// The size of a huge page.
const CHUNK_SIZE: usize = 2 << 20;
/// The bitmap has one bit for so many bytes. Only the bit of a cell's first granule is used.
const GRANULE: usize = 8;
const FIRST_CELL: usize = size_of::<BlockHeader>().next_multiple_of(64);

#[repr(C)]
pub struct BlockHeader {
    /// 0 while the block is unused.
    pub cell_size: Cell<usize>,
    pub marked_cells: Cell<usize>,
    /// Dead cells have been zeroed since the last collection, so a cell that is not `Free` is
    /// allocated.
    pub is_swept: Cell<bool>,
    marks: [Cell<u64>; BLOCK_SIZE / GRANULE / 64],
}

#[derive(Clone, Copy)]
pub struct Block(usize);

impl std::ops::Deref for Block {
    type Target = BlockHeader;

    #[inline]
    fn deref(&self) -> &BlockHeader {
        // SAFETY: `Chunks` initializes the header of each block that it hands out, and outlives
        // them all.
        unsafe { &*(self.0 as *const BlockHeader) }
    }
}

impl Block {
    /// Notes that a cell that is not large has survived.
    #[inline]
    pub fn mark(cell: Gc<Header>) {
        let block = Block(cell.address() & !(BLOCK_SIZE - 1));
        let granule = cell.address() % BLOCK_SIZE / GRANULE;
        block.marks[granule / 64].update(|word| word | 1 << (granule % 64));
        block.marked_cells.update(|count| count + 1);
    }

    pub fn clear_marks(self) {
        for word in &self.marks {
            word.set(0);
        }
        self.marked_cells.set(0);
    }

    /// How many cells fit.
    pub fn capacity(self) -> usize {
        (BLOCK_SIZE - FIRST_CELL) / self.cell_size.get()
    }

    /// Zeroes the dead cells and appends their runs to `runs`, the lowest address last.
    pub fn sweep(self, runs: &mut Vec<Range<usize>>) {
        let mut free = |run: Range<usize>| {
            if !run.is_empty() {
                // SAFETY: the run lies within the block, between live cells.
                unsafe { (run.start as *mut u8).write_bytes(0, run.len()) };
                runs.push(run);
            }
        };

        // Walks the marked cells downward, and frees the gap above each.
        let size = self.cell_size.get();
        let mut gap_end = self.0 + FIRST_CELL + self.capacity() * size;
        for (index, word) in self.marks.iter().enumerate().rev() {
            let mut word = word.get();
            while let Some(bit) = word.checked_ilog2() {
                word ^= 1 << bit;
                let cell = self.0 + (index * 64 + bit as usize) * GRANULE;
                free(cell + size..gap_end);
                gap_end = cell;
            }
        }
        free(self.0 + FIRST_CELL..gap_end);
        self.is_swept.set(true);
    }

    /// The cells that are allocated and not known to be dead.
    pub fn live_cells(self) -> impl Iterator<Item = Gc<Header>> {
        (0..self.capacity()).filter_map(move |index| self.live_cell(index))
    }

    /// The one among [`Block::live_cells`] that lies around `address`.
    fn live_cell_at(self, address: usize) -> Option<Gc<Header>> {
        let offset = (address - self.0).checked_sub(FIRST_CELL)?;
        let index = offset.checked_div(self.cell_size.get())?;
        if index >= self.capacity() {
            return None;
        }
        self.live_cell(index)
    }

    /// `index` is below the capacity.
    fn live_cell(self, index: usize) -> Option<Gc<Header>> {
        let offset = FIRST_CELL + index * self.cell_size.get();
        if !self.is_swept.get() && !self.is_marked(offset) {
            return None;
        }
        // SAFETY: a marked cell, and any cell of a swept block, has a valid header.
        let cell: Gc<Header> = unsafe { Gc::from_address(self.0 + offset) };
        (cell.kind != CellKind::Free).then_some(cell)
    }

    fn is_marked(self, offset: usize) -> bool {
        let granule = offset / GRANULE;
        self.marks[granule / 64].get() & 1 << (granule % 64) != 0
    }
}

/// The memory that blocks are cut from.
#[derive(Default)]
pub struct Chunks {
    /// Sorted.
    starts: Vec<usize>,
    /// The part of the newest chunk that has never been touched.
    untouched: Range<usize>,
    unused: Vec<Block>,
}

impl Chunks {
    const LAYOUT: Layout = match Layout::from_size_align(CHUNK_SIZE, CHUNK_SIZE) {
        Ok(layout) => layout,
        Err(_) => panic!("blocks have a size that is a power of two"),
    };

    pub fn take(&mut self, cell_size: usize) -> Block {
        let block = self.unused.pop().unwrap_or_else(|| self.cut());
        block.cell_size.set(cell_size);
        block
    }

    pub fn give_back(&mut self, block: Block) {
        block.cell_size.set(0);
        self.unused.push(block);
    }

    fn cut(&mut self) -> Block {
        if self.untouched.is_empty() {
            self.add_chunk();
        }
        let block = Block(self.untouched.start);
        self.untouched.start += BLOCK_SIZE;
        // SAFETY: the block is ours, and zeroes are a valid header.
        unsafe { (block.0 as *mut BlockHeader).write_bytes(0, 1) };
        block
    }

    fn add_chunk(&mut self) {
        // SAFETY: the layout is not empty.
        let start = unsafe { alloc::alloc(Chunks::LAYOUT) } as usize;
        if start == 0 {
            alloc::handle_alloc_error(Chunks::LAYOUT);
        }
        // A small program should touch only the few pages that it needs.
        if !self.starts.is_empty() {
            prefer_huge_pages(start..start + CHUNK_SIZE);
        }

        let position = self.starts.partition_point(|&other| other < start);
        self.starts.insert(position, start);
        self.untouched = start..start + CHUNK_SIZE;
    }

    /// `address` may be any number.
    pub fn live_cell_at(&self, address: usize) -> Option<Gc<Header>> {
        let chunks_below = self.starts.partition_point(|&start| start <= address);
        let start = self.starts[chunks_below.checked_sub(1)?];
        if address - start >= CHUNK_SIZE || self.untouched.contains(&address) {
            return None;
        }
        Block(address & !(BLOCK_SIZE - 1)).live_cell_at(address)
    }
}

impl Drop for Chunks {
    fn drop(&mut self) {
        for &start in &self.starts {
            // SAFETY: the chunk came from `alloc` with this layout.
            unsafe { alloc::dealloc(start as *mut u8, Chunks::LAYOUT) };
        }
    }
}

/// A huge page takes one fault and one entry of the TLB, in place of 512. It is only advice, and
/// may be refused.
fn prefer_huge_pages(memory: Range<usize>) {
    #[cfg(target_os = "linux")]
    // SAFETY: the memory is ours, and this advice does not change its contents.
    unsafe {
        libc::madvise(memory.start as *mut _, memory.len(), libc::MADV_HUGEPAGE)
    };
    #[cfg(not(target_os = "linux"))]
    drop(memory);
}
