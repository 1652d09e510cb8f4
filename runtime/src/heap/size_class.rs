//! Size classes: each small cell is rounded up to one of a few sizes, and each size has blocks of
//! its own.

use std::ops::Range;

use super::block::{Block, Chunks};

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

/// Zeroed memory for whole cells. Native code allocates from it too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Bump {
    pub cursor: usize,
    pub limit: usize,
}

/// The blocks of one cell size.
#[derive(Default)]
pub(super) struct SizeClass {
    pub blocks: Vec<Block>,
    /// The blocks that have not been swept since the last collection, and are worth it.
    unswept: Vec<Block>,
    /// What is left of the free runs of the block that was swept last.
    pub runs: Vec<Range<usize>>,
}

impl SizeClass {
    /// Zeroed memory for at least one cell of this class, whose cells have `cell_size` bytes.
    pub fn take_run(&mut self, chunks: &mut Chunks, cell_size: usize) -> Range<usize> {
        loop {
            if let Some(run) = self.runs.pop() {
                return run;
            }
            let block = match self.unswept.pop() {
                Some(block) => block,
                None => *self.blocks.push_mut(chunks.take(cell_size)),
            };
            block.sweep(&mut self.runs);
        }
    }

    /// After marking: gives back the empty blocks, and queues for sweeping those that are less than
    /// three quarters full. Returns the bytes that have survived.
    pub fn release(&mut self, chunks: &mut Chunks) -> usize {
        self.runs.clear();
        self.unswept.clear();

        let mut live_bytes = 0;
        self.blocks.retain(|&block| {
            let marked = block.marked_cells.get();
            live_bytes += marked * block.cell_size.get();
            block.is_swept.set(false);
            if marked == 0 {
                chunks.give_back(block);
            } else if marked * 4 < block.capacity() * 3 {
                self.unswept.push(block);
            }
            marked > 0
        });
        live_bytes
    }
}
