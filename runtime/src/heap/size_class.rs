//! Size classes: each small cell is rounded up to one of a few sizes, and each size has blocks of
//! its own.

use std::ops::Range;

use super::block::{BLOCK_SIZE, Block, Chunks, label_as_free};

/// Each run costs the allocator a slow path. A block whose runs have fewer cells than this on
/// average is *splintered*.
const MIN_CELLS_PER_RUN: usize = 48;
/// A size class leaves so many splintered blocks unused until the next full collection.
const MAX_SPLINTERED_BLOCKS: usize = 1024;

const CELL_SIZES: [usize; 31] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 144, 160, 192, 224, 256, 288,
    336, 400, 480, 552, 664, 800, 1064, 1328, 1600, 2000,
];
pub(super) const CLASS_COUNT: usize = CELL_SIZES.len();
pub const MAX_SMALL_CELL: usize = CELL_SIZES[CLASS_COUNT - 1];

/// For each size in words, the smallest class that holds it.
static CLASS_OF_WORDS: [u8; MAX_SMALL_CELL / 8 + 1] = {
    let mut classes = [0; MAX_SMALL_CELL / 8 + 1];
    let mut class = 0;
    let mut words = 0;
    while words < classes.len() {
        if words * 8 > CELL_SIZES[class] {
            class += 1;
        }
        classes[words] = class as u8;
        words += 1;
    }
    classes
};

/// The index of the bump allocator for cells of `size` bytes, and the size that they really get.
/// A large cell has none.
#[inline]
pub fn size_class(size: usize) -> Option<(usize, usize)> {
    let class = usize::from(*CLASS_OF_WORDS.get(size.div_ceil(8))?);
    Some((class, CELL_SIZES[class]))
}

/// Free memory for whole cells. Native code allocates from it too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Bump {
    pub cursor: usize,
    pub limit: usize,
}

/// The blocks of one cell size. Each is in one of the three lists.
#[derive(Default)]
pub(super) struct SizeClass {
    /// Those that have been allocated from since the last collection. Only they hold young cells,
    /// so a young collection looks at no other.
    swept: Vec<Block>,
    unswept: Vec<Block>,
    /// Those that are not worth sweeping.
    retired: Vec<Block>,
    /// How many of `retired` are there for being splintered.
    splintered_count: usize,
    /// What is left of the free runs of the block that was swept last.
    pub runs: Vec<Range<usize>>,
    /// The size of the survivors in all its blocks.
    pub live_bytes: usize,
}

impl SizeClass {
    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let lists = [&self.swept, &self.unswept, &self.retired];
        lists.into_iter().flatten().copied()
    }

    /// The memory that lies unused for being in splintered blocks, roughly.
    pub fn splintered_bytes(&self) -> usize {
        self.splintered_count * BLOCK_SIZE
    }

    /// Memory for at least `count` cells of this class, whose cells have `cell_size` bytes. A run that
    /// is too short stays unused until its block is swept again.
    pub fn take_run(
        &mut self,
        chunks: &mut Chunks,
        cell_size: usize,
        count: usize,
    ) -> Range<usize> {
        loop {
            while let Some(run) = self.runs.pop() {
                if run.len() >= count * cell_size {
                    return run;
                }
                label_as_free(run, cell_size);
            }
            let block = self.unswept.pop().unwrap_or_else(|| chunks.take(cell_size));
            block.sweep(&mut self.runs);
            self.swept.push(block);
        }
    }

    /// Overwrites the headers of the dead cells that are still to be used again, so that no stale
    /// pointer takes them for live ones.
    pub fn label_free_runs(&self, current: Bump) {
        let Some(block) = self.swept.last() else {
            return;
        };
        let cell_size = block.cell_size.get();
        label_as_free(current.cursor..current.limit, cell_size);
        for run in &self.runs {
            label_as_free(run.clone(), cell_size);
        }
    }

    /// After marking: gives back the empty blocks, and queues for sweeping those that are worth it.
    pub fn release(&mut self, chunks: &mut Chunks, is_full: bool) {
        self.runs.clear();
        if is_full {
            self.swept.append(&mut self.unswept);
            self.swept.append(&mut self.retired);
            self.splintered_count = 0;
        }
        for block in self.swept.drain(..) {
            let run_count = block.run_count.get();
            self.live_bytes -= block.surviving_bytes();
            block.settle();
            self.live_bytes += block.surviving_bytes();

            let survivors = block.surviving_cells.get();
            let free_cells = block.capacity() - survivors;
            let is_splintered =
                !is_full && run_count > 1 && free_cells < run_count * MIN_CELLS_PER_RUN;
            if survivors == 0 {
                chunks.give_back(block);
            } else if free_cells * 4 <= block.capacity() {
                self.retired.push(block);
            } else if is_splintered && self.splintered_count < MAX_SPLINTERED_BLOCKS {
                self.splintered_count += 1;
                self.retired.push(block);
            } else {
                self.unswept.push(block);
            }
        }
    }
}
