//! Where marking starts, besides the fields of the [`Vm`]: the stacks, and the [`Root`]s.
//!
//! The stacks are scanned *conservatively*: any word that points into a live cell keeps that cell.
//! So neither Rust nor compiled code has to say where its values are.
#![allow(unsafe_code)]

use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;

use super::{CellKind, Gc, Header, Heap, Trace, Tracer};
use crate::native_stack::{callee_saved_registers, stack_pointer};
use crate::{Value, Vm};

/// No cell lies outside these addresses.
const POSSIBLE_ADDRESSES: Range<usize> = 1 << 12..1 << 48;
const MAX_SPARE_ROOTS: usize = 64;
/// The base of the stack while no frame and no register holds a value. A collection is then exact.
pub(super) const NO_FRAMES: usize = 0;

/// Keeps a value alive from anywhere, until the last clone is dropped.
#[derive(Clone)]
pub struct Root {
    value: Value,
    /// The heap has a clone too, and counts the others.
    token: Arc<()>,
}

// A root is traced by the heap, so what holds one has nothing to trace.
impl UnwindSafe for Root {}
impl RefUnwindSafe for Root {}

impl Root {
    pub fn get(&self) -> Value {
        self.value
    }

    /// Whether only the heap's clone is left.
    #[inline]
    fn is_dropped(&self) -> bool {
        Arc::strong_count(&self.token) == 1
    }
}

/// The heap's clone of each root. One that has been dropped is used again, so that passing a value
/// to the host allocates nothing.
#[derive(Default)]
pub(super) struct Roots {
    list: Vec<Root>,
    /// Where the search for a dropped one goes on.
    next: usize,
    /// The roots that were made since the search began at the start. They pay for the next search.
    made: usize,
}

impl Roots {
    pub fn live(&self) -> impl Iterator<Item = Value> {
        self.list
            .iter()
            .filter(|root| !root.is_dropped())
            .map(Root::get)
    }

    #[inline]
    fn add(&mut self, value: Value) -> Root {
        self.made += 1;
        if self.next >= self.list.len() && self.made * 2 > self.list.len() {
            self.next = 0;
            self.made = 0;
        }
        while self
            .list
            .get(self.next)
            .is_some_and(|root| !root.is_dropped())
        {
            self.next += 1;
        }
        match self.list.get_mut(self.next) {
            Some(dropped) => dropped.value = value,
            None => self.list.push(Root {
                value,
                token: Arc::default(),
            }),
        }
        self.next += 1;
        self.list[self.next - 1].clone()
    }

    /// Frees most of those that have been dropped.
    fn trim(&mut self) {
        let mut spare = 0;
        self.list.retain(|root| {
            spare += usize::from(root.is_dropped());
            spare <= MAX_SPARE_ROOTS || !root.is_dropped()
        });
        self.list.shrink_to(4 * self.list.len());
        self.next = 0;
    }
}

impl Heap {
    #[inline]
    pub fn root(&mut self, value: Value) -> Root {
        self.roots.add(value)
    }

    pub(super) fn trace_host_roots(&mut self, tracer: &mut Tracer<'_>) {
        self.roots.trim();
        for value in self.roots.live() {
            value.trace(tracer);
        }
    }

    /// Takes each word in `words` for a pointer into a cell.
    /// `outside` gets the addresses that are in no cell.
    fn find_cells(
        &self,
        words: Range<usize>,
        found: &mut Vec<Gc<Header>>,
        outside: &mut Vec<usize>,
    ) {
        for address in words.step_by(size_of::<usize>()) {
            // SAFETY: the range is mapped and aligned. The read is volatile because Rust may think
            // it uninitialized.
            let word = unsafe { (address as *const usize).read_volatile() };
            if !POSSIBLE_ADDRESSES.contains(&word) {
                continue;
            }
            match self.live_cell_at(word) {
                Some(cell) => found.push(cell),
                None => outside.push(word),
            }
            // A loop over a slice may hold only a pointer to its end. That is also the start of the
            // next cell, so it counts only for the kinds that are walked as slices.
            if let Some(cell) = self.live_cell_at(word - 1)
                && let CellKind::Values | CellKind::Bytes | CellKind::String = cell.kind
            {
                found.push(cell);
            }
        }
    }
}

impl Vm {
    /// The cells that the registers, the native stack and the interpreter's stack point into, some
    /// of them more than once, and the code of each compiled frame. The heap must be prepared to
    /// find cells.
    #[inline(always)]
    pub(super) fn pinned_cells(&self, stack_base: usize) -> Vec<Gc<Header>> {
        if stack_base == NO_FRAMES {
            return Vec::new();
        }
        let registers = callee_saved_registers();
        let saved = registers.as_ptr_range();
        let running = [
            saved.start as usize..saved.end as usize,
            stack_pointer()..stack_base,
            self.stack.used(),
        ];

        let mut pinned = Vec::new();
        let mut outside = Vec::new();
        for words in running.into_iter().chain(self.segments.suspended_words()) {
            self.heap.find_cells(words, &mut pinned, &mut outside);
        }
        self.heap.externals.find_owners(&mut outside, &mut pinned);
        pinned.extend(self.stack.code_in_use().map(Gc::erase));
        pinned
    }
}
