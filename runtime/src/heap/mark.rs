//! Marking: finding every cell that the roots lead to.
//!
//! A cell that is reached goes on a stack of pending cells. When its turn comes it gets the
//! collection's color and is *visited*: its [`Trace`] implementation reaches the cells that it
//! refers to. A cell that has the color already is skipped, which is what keeps a young collection
//! out of the old cells.
//!
//! Marking waits for memory most of the time. So nothing looks at a cell until it has been on its
//! way into the cache for a while.
#![allow(unsafe_code)]

use std::arch::asm;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::block::Block;
use super::cell::LARGE;
use super::{CellKind, ElementKind, Gc, Header, Managed, Sweep, Trace, Values};
use crate::Value;
use crate::coroutine::Coroutine;
use crate::function::{Closure, NativeFunction};
use crate::object::{Array, Object, Shape, ShapeId, Shapes, TypedArray};
use crate::string::{JsString, Symbol};

const PREFETCH_DISTANCE: usize = 16;
/// Longer storage is traced in pieces of so many values.
const VALUES_PER_PIECE: usize = 1024;
/// The color of a tracer that only lists references. No cell has it.
const LISTING: u8 = 3;

/// What a collection keeps from one step to the next.
#[derive(Default)]
pub(super) struct Marking {
    pub is_full: bool,
    /// How often it has caught up with the program, and has then fallen behind again.
    pub rounds: u32,
    /// The value of `young_bytes` at which the next step is due.
    pub resume_at: usize,
    /// Cells that have been reached, some of them more than once.
    pending: Vec<Gc<Header>>,
    /// Marked storage, with the index from which it is still to be traced.
    unfinished: Vec<(Gc<Values>, usize)>,
    /// The cells in which weak references have been found. The program may move or change those,
    /// so the last step must see them again.
    weak_cells: Vec<Gc<Header>>,
    external_bytes: usize,
}

impl Marking {
    pub fn new(is_full: bool) -> Marking {
        Marking {
            is_full,
            ..Marking::default()
        }
    }
}

pub struct Tracer<'a> {
    survivors: Survivors,
    shapes: &'a Shapes,
    marking: Marking,
    /// How many more references this step may follow.
    budget: isize,
    /// Most objects refer to it twice, and it is marked as a root.
    pub(super) empty_values: Option<Gc<Header>>,
    /// The values that wait for each unmarked key.
    ephemerons: FxHashMap<Gc<Header>, SmallVec<[Value; 1]>>,
    weak_holders: Vec<*const dyn Sweep>,
    /// The cell being visited has been visited before, and what it owns in Rust's heap has been
    /// counted.
    is_revisiting: bool,
}

/// Which cells a collection has reached.
pub(crate) struct Survivors {
    color: u8,
}

impl Survivors {
    /// True of a value that is no cell.
    #[inline]
    pub fn contains(&self, value: impl Into<Value>) -> bool {
        let cell = value.into().as_cell();
        cell.is_none_or(|cell| cell.color() == self.color)
    }
}

impl<'a> Tracer<'a> {
    pub(super) fn new(
        color: u8,
        marking: Marking,
        budget: isize,
        shapes: &'a Shapes,
    ) -> Tracer<'a> {
        Tracer {
            survivors: Survivors { color },
            shapes,
            marking,
            budget,
            empty_values: None,
            ephemerons: FxHashMap::default(),
            weak_holders: Vec::new(),
            is_revisiting: false,
        }
    }

    pub(crate) fn is_revisiting(&self) -> bool {
        self.is_revisiting
    }

    /// Whether old cells can die in this collection.
    pub(crate) fn is_full(&self) -> bool {
        self.marking.is_full
    }

    /// Traces the shape that has `id`, and returns it.
    #[inline]
    pub(crate) fn shape(&mut self, id: ShapeId) -> Managed<Shape> {
        let shape = self.shapes.get(id);
        // Shapes are few, and so usually in the cache and marked.
        if self.is_listing() || !self.survivors.contains(shape) {
            self.reach(shape.erase());
        }
        shape
    }

    /// Keeps `value` alive for as long as something else keeps `key` alive.
    pub(crate) fn ephemeron(&mut self, key: Value, value: Value) {
        if self.is_listing() {
            return (key, value).trace(self);
        }
        if let Some(key) = key.as_cell()
            && !self.survivors.contains(key)
            && !self.survivors.contains(value)
        {
            self.ephemerons.entry(key).or_default().push(value);
        } else {
            value.trace(self);
        }
    }

    /// Has `holder` swept after marking.
    ///
    /// # Safety
    /// `holder` must stay where it is until this step ends, so it must be no temporary copy.
    pub(crate) unsafe fn sweep_later(&mut self, holder: &(impl Sweep + 'static)) {
        self.weak_holders.push(holder);
    }

    /// Counts what the cell that is being traced owns in Rust's heap.
    pub fn external_bytes(&mut self, bytes: usize) {
        if !self.is_revisiting {
            self.marking.external_bytes += bytes;
        }
    }

    /// Visits again the marked cells among `remembered`, and those with weak references.
    pub(super) fn revisit(&mut self, mut remembered: Vec<Gc<Header>>) {
        remembered.append(&mut self.marking.weak_cells);
        self.is_revisiting = true;
        for cell in remembered {
            if self.survivors.contains(cell) {
                self.visit_marked(cell);
            }
        }
        self.is_revisiting = false;
    }

    /// Marks all that the cells reached so far lead to. Returns false if the budget ends first.
    pub(super) fn drain(&mut self) -> bool {
        loop {
            self.drain_pending();
            if self.budget <= 0 {
                return false;
            }
            let Some((storage, start)) = self.marking.unfinished.pop() else {
                return true;
            };
            self.trace_piece(storage, start);
        }
    }

    fn drain_pending(&mut self) {
        // A ring of the cells that are on their way into the cache.
        let mut arriving = [const { None }; PREFETCH_DISTANCE];
        let mut oldest = 0;
        let mut count = 0;
        loop {
            while count < PREFETCH_DISTANCE
                && self.budget > 0
                && let Some(cell) = self.marking.pending.pop()
            {
                prefetch(cell.address());
                prefetch(Block::mark_address(cell));
                arriving[(oldest + count) % PREFETCH_DISTANCE] = Some(cell);
                count += 1;
                self.budget -= 1;
            }
            let Some(cell) = arriving[oldest].take() else {
                return;
            };
            oldest = (oldest + 1) % PREFETCH_DISTANCE;
            count -= 1;
            if cell.color() != self.survivors.color {
                self.mark(cell);
            }
        }
    }

    /// Ends a step that is not the last.
    pub(super) fn suspend(self) -> Marking {
        self.marking
    }

    /// Clears the weak references to the cells that were not reached. The number is what the newly
    /// marked cells own in Rust's heap.
    pub(super) fn finish(self) -> (Survivors, usize) {
        for holder in self.weak_holders {
            // SAFETY: the caller of `sweep_later` has promised that it is still there.
            unsafe { &*holder }.sweep(&self.survivors);
        }
        (self.survivors, self.marking.external_bytes)
    }

    #[inline(always)]
    fn reach(&mut self, cell: Gc<Header>) {
        self.marking.pending.push(cell);
    }

    /// The same for the slots or the elements of an object.
    #[inline(always)]
    pub(crate) fn storage(&mut self, storage: Gc<Values>) {
        if Some(storage.erase()) != self.empty_values {
            self.reach(storage.erase());
        }
    }

    #[inline(always)]
    fn mark(&mut self, cell: Gc<Header>) {
        debug_assert!(
            cell.kind != CellKind::Free,
            "a freed cell is still referred to"
        );
        let large = cell.mark.get() & LARGE;
        cell.mark.set(large | self.survivors.color);
        if large == 0 {
            Block::mark(cell);
        }
        self.visit_marked(cell);
        if !self.ephemerons.is_empty()
            && let Some(values) = self.ephemerons.remove(&cell)
        {
            values.trace(self);
        }
    }

    #[inline(always)]
    fn visit_marked(&mut self, cell: Gc<Header>) {
        cell.needs_barrier.set(true);
        let holder_count = self.weak_holders.len();
        self.visit(cell);
        if self.weak_holders.len() > holder_count {
            self.marking.weak_cells.push(cell);
        }
    }

    /// The storage has no values left if it has moved its header meanwhile.
    #[inline(always)]
    fn trace_piece(&mut self, storage: Gc<Values>, start: usize) {
        let mut values = storage.cells().get(start..).unwrap_or_default();
        if values.len() > VALUES_PER_PIECE && !self.is_listing() {
            values = &values[..VALUES_PER_PIECE];
            let rest = (storage, start + VALUES_PER_PIECE);
            self.marking.unfinished.push(rest);
            // Values that are no cells take a little time too.
            self.budget -= (VALUES_PER_PIECE / 16) as isize;
        }
        values.trace(self);
    }

    /// Traces the contents of `cell`.
    #[inline(always)]
    pub(super) fn visit(&mut self, cell: Gc<Header>) {
        // SAFETY: the kind says which type the cell has.
        unsafe {
            match cell.kind {
                CellKind::Free | CellKind::BigInt => {}
                CellKind::Bytes => self.external_bytes(
                    Gc::<super::Bytes>::from_address(cell.address()).external_length(),
                ),
                CellKind::Values => {
                    let values = Gc::<Values>::from_address(cell.address());
                    if values.kind() == ElementKind::Generic {
                        self.trace_piece(values, 0);
                    }
                }
                CellKind::String => self.visit_as::<JsString>(cell),
                CellKind::Symbol => self.visit_as::<Symbol>(cell),
                CellKind::Object => self.visit_as::<Object>(cell),
                CellKind::Array => self.visit_as::<Array>(cell),
                CellKind::TypedArray => self.visit_as::<TypedArray>(cell),
                CellKind::Coroutine => self.visit_as::<Coroutine>(cell),
                CellKind::Closure => self.visit_as::<Closure>(cell),
                CellKind::NativeFunction => self.visit_as::<NativeFunction>(cell),
                CellKind::Boxed | CellKind::Instance | CellKind::CallableInstance => {
                    let table = cell.trace_table().expect("these kinds have a table");
                    (table.trace)(cell, self);
                }
            }
        }
    }

    /// # Safety
    /// `cell` must be a `T`.
    #[inline(always)]
    unsafe fn visit_as<T: Trace>(&mut self, cell: Gc<Header>) {
        // SAFETY: the caller promises it.
        let cell = unsafe { Gc::<T>::from_address(cell.address()) };
        T::trace(&cell, self);
    }
}

/// For the verifier, and so only in debug builds.
impl<'a> Tracer<'a> {
    /// A tracer that marks nothing, and does not look at the cells that it is shown.
    pub(super) fn listing(shapes: &'a Shapes) -> Tracer<'a> {
        Tracer::new(LISTING, Marking::default(), 0, shapes)
    }

    #[inline(always)]
    pub(crate) fn is_listing(&self) -> bool {
        cfg!(debug_assertions) && self.survivors.color == LISTING
    }

    /// The cells that it has been shown since the last call.
    pub(super) fn take_listed(&mut self) -> impl Iterator<Item = Gc<Header>> {
        self.marking.pending.drain(..)
    }
}

// SAFETY: its cell is marked.
unsafe impl Trace for Value {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if let Some(cell) = self.as_cell() {
            tracer.reach(cell);
        }
    }
}

// SAFETY: its cell is marked.
unsafe impl<T> Trace for Gc<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        tracer.reach(self.erase());
    }
}

// SAFETY: its shape is marked.
unsafe impl Trace for ShapeId {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if *self != ShapeId::NONE {
            tracer.shape(*self);
        }
    }
}

#[inline(always)]
pub(super) fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and changes nothing that a program can see.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetcht0 [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pstl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
}
