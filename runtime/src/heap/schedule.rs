//! When to collect, and when to stop a program because the heap is full.
//!
//! A collection is due when the *nursery*, the bytes that may be allocated between two collections,
//! is used up. It is a full one if the old cells have grown enough since the last full one.
//!
//! If the program's data outlives the nursery and dies later, as that of a cache does, a young
//! collection frees nothing. The heap then goes from one full collection to the next without any.

use super::Heap;
use super::collect::UNLIMITED;
use super::mark::Marking;
use super::size_class::SizeClass;
use crate::{JsResult, Limit, Vm};

pub(super) const MIN_NURSERY: usize = 2 << 20;
/// The nursery grows to this size in a small heap, and otherwise to half of what is alive.
const MAX_NURSERY_IN_SMALL_HEAP: usize = 24 << 20;
const MAX_NURSERY: usize = 40 << 20;
/// The nursery aims at this many times the bytes that survive it.
const NURSERY_PER_SURVIVOR: usize = 32;
pub(super) const MIN_FULL_THRESHOLD: usize = 24 << 20;
/// The old cells may double between full collections up to this size, and beyond it grow by half.
const MAX_DOUBLING: usize = 48 << 20;
/// The same if most young cells survive. Such a program would otherwise spend its time marking.
const MAX_DOUBLING_WHILE_KEEPING: usize = 256 << 20;
/// A heap that holds a cache of steady size grows by so many times what is alive, within that cap.
const GROWTH_OF_STEADY_CACHE: usize = 3;
/// A size is steady if it changes by at most one part in so many between two full collections.
const STEADY_PARTS: usize = 8;
/// A full collection is also due once so many times the old cells have been allocated. It then
/// costs little, and frees the old garbage that splinters the blocks of a small heap.
const ALLOCATION_PER_FULL_COLLECTION: usize = 64;
/// After so many full collections in a row, a young one is tried again.
const FULL_COLLECTIONS_IN_A_ROW: u32 = 5;
/// A step follows so many references, which takes a few milliseconds.
const REFERENCES_PER_STEP: isize = 400_000;
/// What the program may allocate between two steps. The heap grows by about a tenth while it is
/// marked.
const BYTES_BETWEEN_STEPS: usize = 1 << 20;
/// Under stress, every second full collection takes short steps, and so does the young one before
/// it. Such a step follows at least so many references.
const REFERENCES_PER_STRESSED_STEP: usize = 16;
/// In a full collection it follows one more for so many old bytes, which makes about four steps.
const BYTES_PER_STRESSED_REFERENCE: usize = 128;
/// Under stress, one in so many collections is a full one.
const STRESS_FULL_PERIOD: u64 = 8;

impl Vm {
    pub(crate) fn collect_if_due(&mut self) {
        let heap = &self.heap;
        let is_stressed = heap
            .stress_interval
            .is_some_and(|interval| heap.allocations >= interval);
        let marking = heap.marking.as_ref();
        let due_at = marking.map_or(heap.allocation_until_collection(), |marking| {
            marking.resume_at
        });
        if heap.young_bytes < due_at && !is_stressed {
            return;
        }

        let has_grown = heap.old_bytes + heap.splintered_bytes() >= heap.full_threshold
            || (heap.rounds_without_young > 0 && !is_stressed);
        let is_cheap = heap.bytes_since_full / ALLOCATION_PER_FULL_COLLECTION
            >= heap.old_bytes.max(MIN_NURSERY / 2);
        // Large cells can take the heap far past its limit while they are still young.
        let is_overfull = heap.used_bytes() > heap.max_bytes.saturating_add(heap.nursery_size * 2);
        let is_last_of_period = (heap.collections + 1).is_multiple_of(STRESS_FULL_PERIOD);
        if is_overfull {
            return self.collect(true);
        }
        let is_full = has_grown || is_cheap || (is_stressed && is_last_of_period);
        self.collection_step(is_full, heap.step_budget(is_stressed));
    }

    /// Call this before an allocation whose size a program controls, in either heap.
    #[inline]
    pub fn check_allocation(&mut self, bytes: usize) -> JsResult<()> {
        if self.heap.has_room_for(bytes) || self.heap.is_reprieved(bytes) {
            return Ok(());
        }
        self.make_room_for(bytes)
    }

    /// A weak table counts with the size that it had when it was marked, so what one collection
    /// sweeps from it shows only in the next.
    #[cold]
    fn make_room_for(&mut self, bytes: usize) -> JsResult<()> {
        for _ in 0..2 {
            self.collect(true);
            if self.heap.has_room_for(bytes) {
                return Ok(());
            }
        }
        Err(self.terminate(Limit::Heap))
    }

    /// Growing a list or flattening a rope cannot fail, so this asks for the program to be stopped
    /// at its next poll. A copy may exceed the limit for as long as its original lives.
    pub(super) fn prepare_for_large_cell(&mut self, size: usize) {
        let max_bytes = self.heap.max_bytes;
        if self.heap.used_bytes() + size <= max_bytes.saturating_add(max_bytes / 2) {
            return;
        }
        self.collect(true);
        if size > max_bytes {
            self.interrupt.request(Limit::Heap);
        }
    }
}

impl Heap {
    /// How much more fits under the heap limit without a collection.
    pub fn room(&self) -> usize {
        self.max_bytes.saturating_sub(self.charged_bytes())
    }

    #[inline]
    fn has_room_for(&self, bytes: usize) -> bool {
        self.charged_bytes().saturating_add(bytes) <= self.max_bytes
    }

    /// All that counts toward the heap limit.
    #[inline]
    pub(super) fn charged_bytes(&self) -> usize {
        self.used_bytes() + self.charges.total()
    }

    /// What splinters a block is often old garbage, so these count toward the next full collection.
    fn splintered_bytes(&self) -> usize {
        self.classes.iter().map(SizeClass::splintered_bytes).sum()
    }

    pub(super) fn allocation_until_collection(&self) -> usize {
        if self.rounds_without_young == 0 {
            return self.nursery_size;
        }
        self.full_threshold.saturating_sub(self.old_bytes) + self.nursery_size
    }

    /// The budget doubles with each round, so that no program can outrun the marking.
    fn step_budget(&self, is_stressed: bool) -> isize {
        let until_stepped_full =
            2 * STRESS_FULL_PERIOD - 1 - self.collections % (2 * STRESS_FULL_PERIOD);
        let budget = if is_stressed && until_stepped_full == 0 {
            (REFERENCES_PER_STRESSED_STEP + self.old_bytes / BYTES_PER_STRESSED_REFERENCE) as isize
        } else if is_stressed && until_stepped_full == 1 {
            REFERENCES_PER_STRESSED_STEP as isize
        } else if self.used_bytes() > self.max_bytes {
            return UNLIMITED;
        } else {
            REFERENCES_PER_STEP
        };
        let rounds = self.marking.as_ref().map_or(0, |marking| marking.rounds);
        budget.saturating_mul(2isize.saturating_pow(rounds.saturating_sub(1)))
    }

    pub(super) fn schedule_next_step(&mut self, mut marking: Marking) {
        marking.resume_at = self.young_bytes + BYTES_BETWEEN_STEPS;
        self.marking = Some(marking);
    }

    /// Ends a collection that has left `live_bytes`.
    pub(super) fn schedule_next_collection(&mut self, live_bytes: usize, was_full: bool) {
        if was_full {
            let has_freed_much = live_bytes < self.used_bytes() / 4 * 3;
            self.holds_cache = self.keeps_most && has_freed_much;
            let max_doubling = if self.keeps_most {
                MAX_DOUBLING_WHILE_KEEPING
            } else {
                MAX_DOUBLING
            };
            let factor = if self.holds_steady_cache(live_bytes) {
                GROWTH_OF_STEADY_CACHE
            } else {
                1
            };
            let growth = (factor * live_bytes).min(max_doubling).max(live_bytes / 2);
            let threshold = (live_bytes + growth).max(MIN_FULL_THRESHOLD);
            self.full_threshold = threshold.min(self.max_bytes);
            self.bytes_since_full = 0;
        } else {
            self.bytes_since_full += self.young_bytes;
            self.resize_nursery(live_bytes);
            self.holds_cache &= self.keeps_most;
        }
        self.rounds_without_young = match self.rounds_without_young {
            _ if !self.holds_cache => 0,
            0 => FULL_COLLECTIONS_IN_A_ROW,
            rounds => rounds - 1,
        };
        self.old_bytes = live_bytes;
        self.young_bytes = 0;
    }

    /// A program that works in phases, as a compiler does, also drops what has outlived the nursery.
    /// But its size rises and falls, and room for a multiple of its peak would mostly hold garbage.
    fn holds_steady_cache(&self, live_bytes: usize) -> bool {
        let follows_full = self.rounds_without_young > 0;
        let is_steady = live_bytes.abs_diff(self.old_bytes) <= live_bytes / STEADY_PARTS;
        self.holds_cache && follows_full && is_steady
    }

    /// A larger nursery gives cells longer to die, and a smaller one stays in the cache. It shrinks
    /// by at most an eighth at a time, and at most doubles.
    fn resize_nursery(&mut self, live_bytes: usize) {
        let survived = live_bytes.saturating_sub(self.old_bytes);
        self.keeps_most = survived > self.young_bytes / 2;
        let wanted = (survived * NURSERY_PER_SURVIVOR).max(live_bytes / 8);
        let smallest = self.nursery_size - self.nursery_size / 8;
        let largest = (self.nursery_size * 2).min(self.max_bytes / 4);
        let size = wanted.max(smallest).min(largest);
        let cap = (live_bytes / 2).clamp(MAX_NURSERY_IN_SMALL_HEAP, MAX_NURSERY);
        self.nursery_size = size.clamp(MIN_NURSERY, cap);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The threshold in MiB after full collections that each free much, and leave these sizes.
    fn threshold_after(live_sizes: [usize; 2]) -> usize {
        let mut heap = Heap::new();
        heap.keeps_most = true;
        for size in live_sizes {
            heap.young_bytes = 200 << 20;
            heap.schedule_next_collection(size << 20, true);
        }
        heap.full_threshold >> 20
    }

    #[test]
    fn only_a_cache_of_steady_size_may_grow_fourfold() {
        assert_eq!(threshold_after([64, 64]), 256);
        assert_eq!(threshold_after([60, 64]), 256);
        assert_eq!(threshold_after([32, 64]), 128);
        assert_eq!(threshold_after([96, 64]), 128);
    }
}
