//! Blocks: aligned memory that holds cells of one size, and the bitmap of those that survived.
//!
//! A collection only sets bits. A block is swept later, when its size class runs out of room: the
//! gaps between the survivors become the runs that cells are allocated from. Nothing is written to
//! a run until then.
//!
//! The headers of a chunk's blocks lie together at its start. At the start of each block, they would
//! all compete for the same few sets of the processor's caches.
#![allow(unsafe_code)]

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ops::Range;

use super::cell::{CellKind, Gc, Header};

pub const BLOCK_SIZE: usize = 16 * 1024;
/// The size of a huge page.
const CHUNK_SIZE: usize = 2 << 20;
/// A bitmap has one bit for so many bytes, the size of the smallest cell. A cell has the bit of the
/// granule in which it begins.
const GRANULE: usize = 16;
/// The blocks at the start of a chunk that its headers take up.
const HEADER_BLOCKS: usize =
    (CHUNK_SIZE / BLOCK_SIZE * size_of::<BlockHeader>()).div_ceil(BLOCK_SIZE);
/// Every second cell, if they are of the smallest size.
const MAX_RUNS: usize = BLOCK_SIZE / GRANULE / 2;

type Bitmap = [Cell<u64>; BLOCK_SIZE / GRANULE / 64];

#[repr(C, align(64))]
pub struct BlockHeader {
    /// The old cells, and those that the running collection has reached.
    marks: Bitmap,
    /// The marks as the last collection left them. The program runs between the steps of a
    /// collection, and needs these while the marks are incomplete.
    survivors: Bitmap,
    /// 0 while the block is unused.
    pub cell_size: Cell<usize>,
    /// 2^32 divided by `cell_size`, and rounded up.
    reciprocal: Cell<usize>,
    pub surviving_cells: Cell<usize>,
    /// How many runs the last sweep has found. It is 0 if there has been none since the last
    /// collection. Otherwise each cell that is not `Free` is allocated.
    pub run_count: Cell<usize>,
}

#[derive(Clone, Copy)]
pub struct Block(usize);

impl std::ops::Deref for Block {
    type Target = BlockHeader;

    #[inline]
    fn deref(&self) -> &BlockHeader {
        // SAFETY: `Chunks` initializes the header of each block that it hands out, and outlives
        // them all.
        unsafe { &*self.header() }
    }
}

impl Block {
    #[inline]
    fn around(address: usize) -> Block {
        Block(address & !(BLOCK_SIZE - 1))
    }

    #[inline]
    fn header(self) -> *mut BlockHeader {
        let headers = (self.0 & !(CHUNK_SIZE - 1)) as *mut BlockHeader;
        headers.wrapping_add(self.0 % CHUNK_SIZE / BLOCK_SIZE)
    }

    /// Notes that a cell that is not large has survived.
    #[inline]
    pub fn mark(cell: Gc<Header>) {
        let block = Block::around(cell.address());
        let granule = cell.address() % BLOCK_SIZE / GRANULE;
        block.marks[granule / 64].update(|word| word | 1 << (granule % 64));
    }

    /// The address that `mark` would write, if the cell is not large.
    #[inline]
    pub fn mark_address(cell: Gc<Header>) -> usize {
        let header = Block::around(cell.address()).header() as usize;
        let marks = header + std::mem::offset_of!(BlockHeader, marks);
        marks + cell.address() % BLOCK_SIZE / GRANULE / u8::BITS as usize
    }

    pub fn clear_marks(self) {
        for word in &self.marks {
            word.set(0);
        }
    }

    /// Ends a collection: the marked cells are the survivors.
    pub fn settle(self) {
        for (survivors, marks) in self.survivors.iter().zip(&self.marks) {
            survivors.set(marks.get());
        }
        let count: u32 = self.marks.iter().map(|word| word.get().count_ones()).sum();
        self.surviving_cells.set(count as usize);
        self.run_count.set(0);
    }

    pub fn surviving_bytes(self) -> usize {
        self.surviving_cells.get() * self.cell_size.get()
    }

    /// How many cells fit.
    pub fn capacity(self) -> usize {
        self.cells_before(BLOCK_SIZE)
    }

    /// How many whole cells fit below `offset`. The product is exact for such small numbers, and
    /// much quicker than a division.
    #[inline]
    fn cells_before(self, offset: usize) -> usize {
        (offset * self.reciprocal.get()) >> u32::BITS
    }

    /// Appends the runs of dead cells to `runs`, the lowest address last. There must be one.
    pub fn sweep(self, runs: &mut Vec<Range<usize>>) {
        let size = self.cell_size.get();
        let end = self.capacity() * size;
        if self.surviving_cells.get() == 0 {
            runs.push(self.0..self.0 + end);
            return self.run_count.set(1);
        }

        // Each gap is written, and counted only if it is not empty. No branch could predict that.
        let mut gaps = [(0u16, 0u16); MAX_RUNS + 1];
        let mut count = 0;
        let mut start = 0;
        let mut add_gap_before = |survivor: usize| {
            gaps[count] = (start as u16, survivor as u16);
            count += usize::from(start < survivor);
            start = survivor + size;
        };
        for (index, word) in self.survivors.iter().enumerate() {
            let mut bits = word.get();
            while bits != 0 {
                let granule = index * 64 + bits.trailing_zeros() as usize;
                add_gap_before(self.cells_before(granule * GRANULE + size - 1) * size);
                bits &= bits - 1;
            }
        }
        add_gap_before(end);

        let address = |offset: u16| self.0 + usize::from(offset);
        let found = gaps[..count].iter().rev();
        runs.extend(found.map(|&(start, end)| address(start)..address(end)));
        self.run_count.set(count);
    }

    /// The cells that are allocated and not known to be dead.
    pub fn live_cells(self) -> impl Iterator<Item = Gc<Header>> {
        (0..self.capacity()).filter_map(move |index| self.live_cell(index))
    }

    /// The one among [`Block::live_cells`] that lies around `address`.
    fn live_cell_at(self, address: usize) -> Option<Gc<Header>> {
        let index = self.cells_before(address - self.0);
        if index >= self.capacity() {
            return None;
        }
        self.live_cell(index)
    }

    /// `index` is below the capacity.
    fn live_cell(self, index: usize) -> Option<Gc<Header>> {
        let offset = index * self.cell_size.get();
        if self.run_count.get() == 0 && !self.has_survived(offset) {
            return None;
        }
        // SAFETY: a survivor has a valid header. So has any cell of a swept block, once the free
        // runs have been labelled.
        let cell: Gc<Header> = unsafe { Gc::from_address(self.0 + offset) };
        (cell.kind != CellKind::Free).then_some(cell)
    }

    fn has_survived(self, offset: usize) -> bool {
        let granule = offset / GRANULE;
        self.survivors[granule / 64].get() & 1 << (granule % 64) != 0
    }
}

/// Gives each cell of a free run the header of a `Free` one.
pub fn label_as_free(run: Range<usize>, cell_size: usize) {
    for cell in run.step_by(cell_size) {
        // SAFETY: the run lies within a block, and no live cell is in it.
        unsafe { (cell as *mut Header).write(Header::new(CellKind::Free, 0, 0)) };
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
            .reciprocal
            .set((1usize << u32::BITS).div_ceil(cell_size));
        block
    }

    pub fn give_back(&mut self, block: Block) {
        block.cell_size.set(0);
        block.reciprocal.set(0);
        self.unused.push(block);
    }

    fn cut(&mut self) -> Block {
        if self.untouched.is_empty() {
            self.add_chunk();
        }
        let block = Block(self.untouched.start);
        self.untouched.start += BLOCK_SIZE;
        // SAFETY: the chunk is ours, and zeroes are a valid header.
        unsafe { block.header().write_bytes(0, 1) };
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
        self.untouched = cells_of_chunk(start);
    }

    /// `address` may be any number.
    pub fn live_cell_at(&self, address: usize) -> Option<Gc<Header>> {
        let chunks_below = self.starts.partition_point(|&start| start <= address);
        let start = self.starts[chunks_below.checked_sub(1)?];
        if !cells_of_chunk(start).contains(&address) || self.untouched.contains(&address) {
            return None;
        }
        Block::around(address).live_cell_at(address)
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

fn cells_of_chunk(start: usize) -> Range<usize> {
    start + HEADER_BLOCKS * BLOCK_SIZE..start + CHUNK_SIZE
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::heap::{MAX_SMALL_CELL, size_class};

    #[test]
    fn a_sweep_finds_exactly_the_dead_cells_of_any_size() {
        let mut sizes =
            Vec::from_iter((1..=MAX_SMALL_CELL).map(|size| size_class(size).unwrap().1));
        sizes.dedup();
        let patterns: [fn(usize) -> bool; 5] = [
            |_| false,
            |index| index % 2 == 0,
            |index| index % 2 == 1,
            |index| index % 7 < 5,
            |index| index != 3,
        ];
        let mut chunks = Chunks::default();
        for size in sizes {
            for survives in patterns {
                let block = chunks.take(size);
                assert_eq!(block.capacity(), BLOCK_SIZE / size);
                let mut dead = Vec::new();
                for index in 0..block.capacity() {
                    let address = block.0 + index * size;
                    if survives(index) {
                        // SAFETY: `mark` uses only the address.
                        Block::mark(unsafe { Gc::from_address(address) });
                    } else {
                        dead.push(address);
                    }
                }
                block.settle();

                let mut runs = Vec::new();
                block.sweep(&mut runs);
                assert_eq!(block.run_count.get(), runs.len());
                let cells = runs.into_iter().rev().flat_map(|run| run.step_by(size));
                assert_eq!(Vec::from_iter(cells), dead, "cells of {size} bytes");
            }
        }
    }
}
