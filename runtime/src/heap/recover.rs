//! What an engine does after the heap limit has stopped a script, so that it can run the next one.

use super::roots::NO_FRAMES;
use super::{Boxed, Gc, Header, Heap};
use crate::function::FunctionData;
use crate::{Value, Vm};

/// What the next script may allocate even though the heap is full, so that it can drop the data
/// that fills it.
const ROOM_TO_LET_GO: usize = 1 << 20;

/// The size to which the heap may grow, whatever its limit, until the next collection.
#[derive(Default)]
pub(super) struct Reprieve {
    bytes: usize,
    /// The number of collections when it was granted.
    granted_at: u64,
}

impl Heap {
    #[cold]
    pub(super) fn is_reprieved(&self, bytes: usize) -> bool {
        let wanted = self.charged_bytes().saturating_add(bytes);
        self.reprieve.granted_at == self.collections && wanted <= self.reprieve.bytes
    }
}

impl Vm {
    /// Frees all that no script can reach. No JavaScript may be running.
    #[cold]
    pub(crate) fn recover_from_heap_limit(&mut self) {
        // No frame is left to scan, and a stale word on the stack could keep all that the program
        // made.
        self.heap.stack_base = Some(NO_FRAMES);
        (self.library.release_memory)(self);
        self.collect(true);

        // Feedback and code hold closures, constants and dictionaries, and through those perhaps
        // all that is left.
        if self.heap.used_bytes() > self.heap.max_bytes / 4 {
            self.without_collecting(Vm::forget_feedback_and_code);
            self.collect(true);
        }

        let heap = &mut self.heap;
        heap.stale_words.has_hit_limit = true;
        heap.reprieve = Reprieve {
            bytes: heap.used_bytes() + ROOM_TO_LET_GO,
            granted_at: heap.collections,
        };
        if heap.reprieve.bytes > heap.max_bytes {
            // A script that adds to the data instead is stopped soon.
            heap.nursery_size = ROOM_TO_LET_GO;
        }
    }

    /// Begins an entry from the host. The last one may have dropped the data that fills the heap,
    /// and have left young garbage that refers to it. A pointer to a new cell beside that garbage
    /// would keep it all, so it is freed now, while there is no stack to scan.
    #[inline]
    pub(crate) fn tidy_if_full(&mut self) {
        let heap = &self.heap;
        if heap.reprieve.bytes > heap.max_bytes && heap.young_bytes > 0 && heap.is_reprieved(0) {
            self.tidy();
        }
    }

    #[cold]
    fn tidy(&mut self) {
        let is_reprieve_over = self.heap.bytes_since_full >= ROOM_TO_LET_GO;
        let stack_base = self.heap.stack_base.replace(NO_FRAMES);
        self.collect(is_reprieve_over);
        self.heap.stack_base = stack_base;
        if !is_reprieve_over {
            self.heap.reprieve.granted_at = self.heap.collections;
        }
    }

    /// Makes every function as it was before its first call.
    fn forget_feedback_and_code(&mut self) {
        if let Some(tiering) = &self.tiering {
            tiering.abandon_compilations();
        }
        // Every function has a finalizer, since it owns its tree.
        let cells: Vec<Gc<Header>> = self.heap.finalizers.cells().collect();
        for cell in cells {
            let Some(function) = cell.cast::<Boxed<FunctionData>>() else {
                continue;
            };
            if let Some(code) = function.code.get() {
                code.watch.fire();
            }
            function.clear_feedback(self);
            function.next_profile.take();
            function.jit_state.set_immediate(Value::UNDEFINED);
            function.countdown.set(0);
        }
    }
}
