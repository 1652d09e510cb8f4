//! One collection: find the roots, mark, then let go of what was not reached.

use std::ops::Range;
use std::time::Instant;

use tiderace_frontend::Ledger;

use super::trace::{Survivors, Trace, Tracer};
use super::{
    Bump, CellKind, Gc, Header, Heap, MAX_DOUBLING, MAX_NURSERY, MIN_FULL_THRESHOLD, MIN_NURSERY,
};
use crate::native_stack::{callee_saved_registers, stack_pointer};
use crate::{Limit, Vm};

impl Vm {
    /// Collects the young cells, or all of them.
    #[inline(never)]
    pub fn collect(&mut self, is_full: bool) {
        let Some(stack_base) = self.heap.stack_base.filter(|_| self.heap.pauses == 0) else {
            return;
        };
        let started = Instant::now();
        let registers = callee_saved_registers();
        let mut pinned = Vec::new();
        self.heap.large.sort_by_key(|large| large.address);
        let saved = registers.as_ptr_range();
        let running = [
            saved.start as usize..saved.end as usize,
            stack_pointer()..stack_base,
            self.stack.used(),
        ];
        for words in running.into_iter().chain(self.segments.suspended_words()) {
            self.heap.find_cells(words, &mut pinned);
        }

        // This comes before marking, so that the watches that only the cache holds can go.
        self.shared_cache.clear();
        let heap = &mut self.heap;
        let mut remembered = std::mem::take(&mut heap.remembered);
        if is_full {
            heap.color ^= 0b11;
            heap.classes
                .iter()
                .flat_map(|class| &class.blocks)
                .for_each(|block| block.clear_marks());
            (heap.old_finalizers, heap.external_bytes) = (0, 0);
            heap.promoted.clear();
            remembered.clear();
        }
        let mut tracer = Tracer::new(heap.color, is_full, &self.shapes, remembered);
        pinned.trace(&mut tracer);
        std::mem::take(&mut heap.promoted).trace(&mut tracer);
        heap.roots.retain(|root| {
            root.upgrade()
                .map(|value| value.trace(&mut tracer))
                .is_some()
        });
        self.trace_roots(&mut tracer);
        let (survivors, external_bytes) = tracer.finish();

        self.atoms.sweep(&survivors, is_full);
        self.shapes.sweep(&survivors, is_full);
        let heap = &mut self.heap;
        heap.external_bytes += external_bytes;
        if is_full {
            heap.external_bytes += self.atoms.bytes() + self.shapes.bytes();
        }
        pinned.into_iter().for_each(|cell| heap.write_barrier(cell));
        heap.release(&survivors, is_full, &self.parse_options.ledger);
        heap.time_collecting += started.elapsed();
        if is_full && heap.old_bytes > heap.max_bytes {
            self.interrupt.request(Limit::Heap);
        }
    }
}

impl Heap {
    /// Takes each word in `words` for a pointer into a cell. A loop over a slice may hold only a
    /// pointer to its end, but that is also the start of the next cell, so it counts only for the
    /// kinds that are walked as slices.
    fn find_cells(&self, words: Range<usize>, found: &mut Vec<Gc<Header>>) {
        let is_slice = |cell: &Gc<Header>| {
            matches!(
                cell.kind,
                CellKind::Values | CellKind::Bytes | CellKind::String
            )
        };
        for address in words.step_by(size_of::<usize>()) {
            // SAFETY: the range is mapped and aligned. The read is volatile because Rust may think
            // it uninitialized.
            let word = unsafe { (address as *const usize).read_volatile() };
            if (1 << 12..1 << 48).contains(&word) {
                found.extend(
                    self.live_cell_at(word)
                        .into_iter()
                        .chain(self.live_cell_at(word - 1).filter(is_slice)),
                );
            }
        }
    }

    fn live_cell_at(&self, address: usize) -> Option<Gc<Header>> {
        self.chunks.live_cell_at(address).or_else(|| {
            let large = &self.large[self
                .large
                .partition_point(|large| large.address <= address)
                .checked_sub(1)?];
            (address < large.end()).then(|| large.cell())
        })
    }

    fn release(&mut self, survivors: &Survivors, is_full: bool, sources: &Ledger) {
        let dead = self
            .finalizers
            .extract_if(self.old_finalizers.., |finalizer| {
                !survivors.contains(finalizer.cell)
            });
        for finalizer in dead {
            // SAFETY: the cell is unreachable, and its memory is reused only after this.
            unsafe { (finalizer.drop)(finalizer.cell.address()) };
        }
        self.old_finalizers = self.finalizers.len();
        if is_full {
            self.finalizers.shrink_to(2 * self.finalizers.len());
        }
        self.large.retain(|large| survivors.contains(large.cell()));

        let mut live =
            self.external_bytes + self.large.iter().map(|large| large.size()).sum::<usize>();
        // Sources and trees keep their own count, which the finalizers have just brought up to
        // date.
        live += sources.bytes();
        self.bumps.fill(Bump::default());
        for class in &mut self.classes {
            class.runs.clear();
            class.unswept.clear();
            class.blocks.retain(|&block| {
                let marked = block.marked_cells.get();
                live += marked * block.cell_size.get();
                block.is_swept.set(false);
                if marked == 0 {
                    self.chunks.give_back(block);
                } else if marked * 4 < block.capacity() * 3 {
                    class.unswept.push(block);
                }
                marked > 0
            });
        }

        // A larger nursery gives cells longer to die, a smaller one stays in the cache.
        let survived = live.saturating_sub(self.old_bytes);
        if is_full {
            self.full_threshold = (live + live.min(MAX_DOUBLING).max(live / 2))
                .max(MIN_FULL_THRESHOLD)
                .min(self.max_bytes);
        } else {
            let wanted = (survived * 32)
                .max(live / 8)
                .max(self.nursery_size - self.nursery_size / 8);
            self.nursery_size = wanted
                .min(self.nursery_size * 2)
                .min(self.max_bytes / 4)
                .clamp(MIN_NURSERY, MAX_NURSERY);
        }
        (self.old_bytes, self.young_bytes, self.allocations) = (live, 0, 0);
        self.collections += 1;
    }
}
