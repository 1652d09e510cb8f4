//! The unused addresses of an arena. Each operation takes logarithmic time.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

#[derive(Default)]
pub(super) struct FreeList {
    /// The end of each range, by its start.
    ends: BTreeMap<usize, usize>,
    /// The size and the start of the same ranges.
    by_size: BTreeSet<(usize, usize)>,
}

impl FreeList {
    /// Takes `size` bytes from the smallest range that has them, which saves the large ranges.
    pub fn take(&mut self, size: usize) -> Option<Range<usize>> {
        let &(available, start) = self.by_size.range((size, 0)..).next()?;
        self.remove(start..start + available);
        if available > size {
            self.insert(start + size..start + available);
        }
        Some(start..start + size)
    }

    /// Takes the ranges that touch `block`, and gives them joined with it. The system may map two
    /// chunks side by side, so a range that is outside `chunk` is no neighbor.
    pub fn take_neighbors(&mut self, block: Range<usize>, chunk: &Range<usize>) -> Range<usize> {
        let mut merged = block.clone();
        if let Some((&start, &end)) = self.ends.range(chunk.start..block.start).next_back()
            && end == block.start
        {
            self.remove(start..end);
            merged.start = start;
        }
        if block.end < chunk.end
            && let Some(&end) = self.ends.get(&block.end)
        {
            self.remove(block.end..end);
            merged.end = end;
        }
        merged
    }

    pub fn insert(&mut self, range: Range<usize>) {
        self.ends.insert(range.start, range.end);
        self.by_size.insert((range.len(), range.start));
    }

    fn remove(&mut self, range: Range<usize>) {
        self.ends.remove(&range.start);
        self.by_size.remove(&(range.len(), range.start));
    }

    /// In the order of their addresses.
    #[cfg(test)]
    pub fn ranges(&self) -> Vec<Range<usize>> {
        assert_eq!(self.ends.len(), self.by_size.len());
        self.ends.iter().map(|(&start, &end)| start..end).collect()
    }
}
