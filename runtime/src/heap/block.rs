//! Blocks: aligned memory that holds cells of one size, and the bitmap of those that survived.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ops::Range;

use super::cell::{CellKind, Gc, Header};

pub const BLOCK_SIZE: usize = 16 * 1024;
/// The size of a huge page.
const CHUNK_SIZE: usize = 2 << 20;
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
        self.marks.iter().for_each(|word| word.set(0));
        self.marked_cells.set(0);
    }

    pub fn capacity(self) -> usize {
        (BLOCK_SIZE - FIRST_CELL) / self.cell_size.get()
    }

    /// Zeroes the dead cells and appends their runs to `runs`, the lowest address last.
    pub fn sweep(self, runs: &mut Vec<Range<usize>>) {
        let size = self.cell_size.get();
        let mut end = self.0 + FIRST_CELL + self.capacity() * size;
        let mut free = |run: Range<usize>| {
            if !run.is_empty() {
                // SAFETY: the run lies within the block, between live cells.
                unsafe { (run.start as *mut u8).write_bytes(0, run.len()) };
                runs.push(run);
            }
        };
        for (index, word) in self.marks.iter().enumerate().rev() {
            let mut word = word.get();
            while let Some(bit) = word.checked_ilog2() {
                word ^= 1 << bit;
                let cell = self.0 + (index * 64 + bit as usize) * GRANULE;
                free(cell + size..end);
                end = cell;
            }
        }
        free(self.0 + FIRST_CELL..end);
        self.is_swept.set(true);
    }

    /// The cell around `address`, if it is allocated and not known to be dead.
    fn live_cell_at(self, address: usize) -> Option<Gc<Header>> {
        let index = (address - self.0)
            .checked_sub(FIRST_CELL)?
            .checked_div(self.cell_size.get())?;
        let offset = FIRST_CELL + index * self.cell_size.get();
        let is_marked =
            || self.marks[offset / GRANULE / 64].get() >> (offset / GRANULE % 64) & 1 == 1;
        if index >= self.capacity() || !(self.is_swept.get() || is_marked()) {
            return None;
        }
        // SAFETY: a marked cell, and any cell of a swept block, has a valid header.
        let cell: Gc<Header> = unsafe { Gc::from_address(self.0 + offset) };
        (cell.kind != CellKind::Free).then_some(cell)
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
            // SAFETY: the layout is not empty.
            let start = unsafe { alloc::alloc(Chunks::LAYOUT) } as usize;
            if start == 0 {
                alloc::handle_alloc_error(Chunks::LAYOUT);
            }
            // A small program should touch only the few pages that it needs.
            if !self.starts.is_empty() {
                prefer_huge_pages(start..start + CHUNK_SIZE);
            }
            self.starts
                .insert(self.starts.partition_point(|&other| other < start), start);
            self.untouched = start..start + CHUNK_SIZE;
        }
        let block = Block(self.untouched.start);
        self.untouched.start += BLOCK_SIZE;
        // SAFETY: the block is ours, and zeroes are a valid header.
        unsafe { (block.0 as *mut BlockHeader).write_bytes(0, 1) };
        block
    }

    pub fn live_cell_at(&self, address: usize) -> Option<Gc<Header>> {
        let start = self.starts[self
            .starts
            .partition_point(|&start| start <= address)
            .checked_sub(1)?];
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

/// A cell too large for a block.
pub struct LargeCell {
    /// Moves forward when the cell gives up its front.
    pub address: usize,
    memory: usize,
    layout: Layout,
}

impl LargeCell {
    pub fn new(size: usize) -> LargeCell {
        let layout = Layout::array::<u64>(size.div_ceil(8))
            .expect("sizes are checked against the heap limit");
        // SAFETY: the layout is not empty.
        let address = unsafe { alloc::alloc_zeroed(layout) } as usize;
        if address == 0 {
            alloc::handle_alloc_error(layout);
        }
        LargeCell {
            address,
            memory: address,
            layout,
        }
    }

    pub fn size(&self) -> usize {
        self.layout.size()
    }

    pub fn end(&self) -> usize {
        self.memory + self.size()
    }

    pub fn cell(&self) -> Gc<Header> {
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
