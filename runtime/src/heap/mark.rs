//! Marking: finding every cell that the roots lead to.
//!
//! A cell that is reached gets the collection's color, and goes on a stack of pending cells. Each
//! pending cell is then *visited*: its [`Trace`] implementation reaches the cells that it refers
//! to. A cell that has the color already is skipped, which is what keeps a young collection out of
//! the old cells.
#![allow(unsafe_code)]

use std::arch::asm;
use std::mem::take;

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

const PREFETCH_DISTANCE: usize = 8;
/// The color of a tracer that only lists references. No cell has it.
const LISTING: u8 = 3;

pub struct Tracer<'a> {
    survivors: Survivors,
    is_full: bool,
    shapes: &'a Shapes,
    /// Marked cells that are still to be visited.
    pending: Vec<Gc<Header>>,
    /// A ring of cells that are on their way into the cache. Each is marked once another takes its
    /// place.
    arriving: [Option<Gc<Header>>; PREFETCH_DISTANCE],
    /// The index in `arriving` that was filled last.
    newest: usize,
    /// The values that wait for each unmarked key.
    ephemerons: FxHashMap<Gc<Header>, SmallVec<[Value; 1]>>,
    weak_holders: Vec<*const dyn Sweep>,
    /// The cell being visited is old, so what it owns in Rust's heap has been counted before.
    is_revisiting: bool,
    external_bytes: usize,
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
    pub(super) fn new(color: u8, is_full: bool, shapes: &'a Shapes) -> Tracer<'a> {
        Tracer {
            survivors: Survivors { color },
            is_full,
            shapes,
            pending: Vec::new(),
            arriving: [None; _],
            newest: 0,
            ephemerons: FxHashMap::default(),
            weak_holders: Vec::new(),
            is_revisiting: false,
            external_bytes: 0,
        }
    }

    /// Whether old cells can die in this collection.
    pub(crate) fn is_full(&self) -> bool {
        self.is_full
    }

    /// Traces the shape that has `id`, and returns it.
    #[inline]
    pub(crate) fn shape(&mut self, id: ShapeId) -> Managed<Shape> {
        let shape = self.shapes.get(id);
        self.mark(shape.erase());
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
    /// `holder` must stay where it is until the collection ends, so it must be no temporary copy.
    pub(crate) unsafe fn sweep_later(&mut self, holder: &(impl Sweep + 'static)) {
        self.weak_holders.push(holder);
    }

    /// Counts what the cell that is being traced owns in Rust's heap.
    pub fn external_bytes(&mut self, bytes: usize) {
        if !self.is_revisiting {
            self.external_bytes += bytes;
        }
    }

    pub(super) fn visit_remembered(&mut self, remembered: Vec<Gc<Header>>) {
        self.is_revisiting = true;
        for cell in remembered {
            cell.needs_barrier.set(true);
            self.visit(cell);
        }
        self.is_revisiting = false;
    }

    /// Marks all that the cells reached so far lead to, and clears the weak references to the rest.
    /// The number is what the newly marked cells own in Rust's heap.
    pub(super) fn finish(mut self) -> (Survivors, usize) {
        while let Some(cell) = self.next_to_visit() {
            cell.needs_barrier.set(true);
            self.visit(cell);
            if !self.ephemerons.is_empty()
                && let Some(values) = self.ephemerons.remove(&cell)
            {
                values.trace(&mut self);
            }
        }

        for holder in self.weak_holders {
            // SAFETY: the caller of `sweep_later` has promised that it is still there.
            unsafe { &*holder }.sweep(&self.survivors);
        }
        (self.survivors, self.external_bytes)
    }

    fn next_to_visit(&mut self) -> Option<Gc<Header>> {
        if self.pending.is_empty() {
            for cell in take(&mut self.arriving).into_iter().flatten() {
                self.mark(cell);
            }
        }
        self.pending.pop()
    }

    #[inline]
    fn mark(&mut self, cell: Gc<Header>) {
        if self.is_listing() {
            return self.pending.push(cell);
        }
        if cell.color() == self.survivors.color {
            return;
        }
        debug_assert!(
            cell.kind != CellKind::Free,
            "a freed cell is still referred to"
        );

        let large = cell.mark.get() & LARGE;
        cell.mark.set(large | self.survivors.color);
        if large == 0 {
            Block::mark(cell);
        }
        self.pending.push(cell);
    }

    /// Marking waits for memory most of the time, so this asks for the cell a while before it looks
    /// at it.
    #[inline]
    fn mark_soon(&mut self, cell: Gc<Header>) {
        if self.is_listing() {
            return self.pending.push(cell);
        }
        prefetch(cell.address());
        self.newest = (self.newest + 1) % PREFETCH_DISTANCE;
        if let Some(arrived) = self.arriving[self.newest].replace(cell) {
            self.mark(arrived);
        }
    }

    /// Traces the contents of `cell`.
    #[inline]
    pub(super) fn visit(&mut self, cell: Gc<Header>) {
        // SAFETY: the kind says which type the cell has.
        unsafe {
            match cell.kind {
                CellKind::Free | CellKind::Bytes | CellKind::BigInt => {}
                CellKind::Values => {
                    let values = Gc::<Values>::from_address(cell.address());
                    if values.kind() == ElementKind::Generic {
                        values.cells().trace(self);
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
        Tracer::new(LISTING, false, shapes)
    }

    #[inline(always)]
    pub(crate) fn is_listing(&self) -> bool {
        cfg!(debug_assertions) && self.survivors.color == LISTING
    }

    /// The cells that it has been shown since the last call.
    pub(super) fn take_listed(&mut self) -> impl Iterator<Item = Gc<Header>> {
        self.pending.drain(..)
    }
}

// SAFETY: its cell is marked.
unsafe impl Trace for Value {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if let Some(cell) = self.as_cell() {
            tracer.mark_soon(cell);
        }
    }
}

// SAFETY: its cell is marked.
unsafe impl<T> Trace for Gc<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        tracer.mark(self.erase());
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
fn prefetch(address: usize) {
    // SAFETY: a prefetch never faults, and changes nothing that a program can see.
    unsafe {
        #[cfg(target_arch = "x86_64")]
        asm!("prefetcht0 [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
        #[cfg(target_arch = "aarch64")]
        asm!("prfm pstl1keep, [{}]", in(reg) address, options(readonly, nostack, preserves_flags));
    }
}
