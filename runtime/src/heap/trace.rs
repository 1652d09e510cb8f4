//! Marking: what each kind of cell refers to.

use std::arch::asm;
use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::block::Block;
use super::{Boxed, CellKind, ElementKind, Gc, Header, LARGE, TraceTable, Values};
use crate::Value;
use crate::bigint::JsBigInt;
use crate::coroutine::Coroutine;
use crate::function::{Closure, NativeFunction};
use crate::object::{Instance, Object, ShapeId, Shapes, TypedArray};
use crate::string::{JsString, Symbol};

const PREFETCH_DISTANCE: usize = 8;

/// Data that may refer to cells. Use [`trace_fields!`](crate::trace_fields) to implement it.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer<'_>);

    /// Drops references to the dead. It runs after marking, if `trace` called
    /// [`Tracer::request_sweep`].
    fn sweep_weak(&self, _survivors: &Survivors) {}
}

/// Implements [`Trace`] by tracing the listed fields: `trace_fields!(Pair { left, right });`.
#[macro_export]
macro_rules! trace_fields {
    ($type:ty { $($field:tt),* }) => {
        impl $crate::heap::Trace for $type {
            fn trace(&self, _tracer: &mut $crate::heap::Tracer<'_>) {
                $($crate::heap::Trace::trace(&self.$field, _tracer);)*
            }
        }
    };
}

/// Which cells a collection has reached.
pub struct Survivors {
    color: u8,
}

impl Survivors {
    /// True of a value that is no cell.
    #[inline]
    pub fn contains(&self, value: impl Into<Value>) -> bool {
        value
            .into()
            .as_cell()
            .is_none_or(|cell| cell.mark.get() & !LARGE == self.color)
    }
}

pub struct Tracer<'a> {
    survivors: Survivors,
    is_full: bool,
    shapes: &'a Shapes,
    /// Marked cells whose contents are still to be traced.
    pending: Vec<Gc<Header>>,
    /// Cells that are on their way into the cache, and will be marked once others take their
    /// places.
    arriving: [Option<Gc<Header>>; PREFETCH_DISTANCE],
    oldest: usize,
    /// The values that wait for each unmarked key.
    ephemerons: FxHashMap<Gc<Header>, SmallVec<[Value; 1]>>,
    wants_sweep: bool,
    weak_holders: Vec<(Gc<Header>, &'static TraceTable)>,
    /// The cell being traced was not marked before this collection.
    is_first_visit: bool,
    external_bytes: usize,
}

impl<'a> Tracer<'a> {
    pub(super) fn new(
        color: u8,
        is_full: bool,
        shapes: &'a Shapes,
        remembered: Vec<Gc<Header>>,
    ) -> Tracer<'a> {
        let mut tracer = Tracer {
            survivors: Survivors { color },
            is_full,
            shapes,
            pending: Vec::new(),
            arriving: [None; _],
            oldest: 0,
            ephemerons: FxHashMap::default(),
            wants_sweep: false,
            weak_holders: Vec::new(),
            is_first_visit: false,
            external_bytes: 0,
        };
        remembered.into_iter().for_each(|cell| tracer.visit(cell));
        tracer.is_first_visit = true;
        tracer
    }

    /// Whether old cells can die in this collection.
    pub fn is_full(&self) -> bool {
        self.is_full
    }

    /// Keeps `value` alive for as long as something else keeps `key` alive.
    pub fn ephemeron(&mut self, key: Value, value: Value) {
        match key.as_cell() {
            Some(key) if !self.survivors.contains(key) && !self.survivors.contains(value) => {
                self.ephemerons.entry(key).or_default().push(value);
            }
            _ => value.trace(self),
        }
    }

    /// Asks for a call of `sweep_weak` on the data of the cell that is being traced.
    pub fn request_sweep(&mut self) {
        self.wants_sweep = true;
    }

    /// Counts what the cell that is being traced owns in Rust's heap.
    pub fn external_bytes(&mut self, bytes: usize) {
        if self.is_first_visit {
            self.external_bytes += bytes;
        }
    }

    #[inline]
    fn mark(&mut self, cell: Gc<Header>) {
        let mark = cell.mark.get();
        if mark & !LARGE != self.survivors.color {
            debug_assert!(
                cell.kind != CellKind::Free,
                "a freed cell is still referred to"
            );
            cell.mark.set(mark & LARGE | self.survivors.color);
            if mark & LARGE == 0 {
                Block::mark(cell);
            }
            self.pending.push(cell);
        }
    }

    /// Marking waits for memory most of the time, so it asks for each cell a while before it looks
    /// at it.
    #[inline]
    fn mark_soon(&mut self, cell: Gc<Header>) {
        prefetch(cell.address());
        self.oldest = (self.oldest + 1) % PREFETCH_DISTANCE;
        if let Some(arrived) = self.arriving[self.oldest].replace(cell) {
            self.mark(arrived);
        }
    }

    fn next_to_visit(&mut self) -> Option<Gc<Header>> {
        if self.pending.is_empty() {
            std::mem::take(&mut self.arriving)
                .into_iter()
                .flatten()
                .for_each(|cell| self.mark(cell));
        }
        self.pending.pop()
    }

    pub(super) fn finish(mut self) -> (Survivors, usize) {
        while let Some(cell) = self.next_to_visit() {
            self.visit(cell);
            if !self.ephemerons.is_empty()
                && let Some(values) = self.ephemerons.remove(&cell)
            {
                values.trace(&mut self);
            }
        }
        for (cell, table) in self.weak_holders {
            // SAFETY: the table came from the cell.
            unsafe { (table.sweep_weak)(cell, &self.survivors) };
        }
        (self.survivors, self.external_bytes)
    }

    #[inline]
    fn visit(&mut self, cell: Gc<Header>) {
        cell.needs_barrier.set(true);
        let address = cell.address();
        // SAFETY: the kind says which type the cell has.
        unsafe {
            if cell.kind >= CellKind::Object {
                let object = Gc::<Object>::from_address(address);
                let shape = self.shapes.get(object.shape_id());
                (shape, (object.slots.get(), object.elements.get())).trace(self);
                object.inline_slots(shape.inline_capacity()).trace(self);
            }
            match cell.kind {
                CellKind::Free | CellKind::Bytes | CellKind::Object | CellKind::Array => {}
                CellKind::Values => {
                    let values = Gc::<Values>::from_address(address);
                    if values.kind() == ElementKind::Generic {
                        values.cells().trace(self);
                    }
                }
                CellKind::Boxed => {
                    self.visit_data(cell, Gc::<Boxed<()>>::from_address(address).table)
                }
                CellKind::String => Gc::<JsString>::from_address(address).get_ref().trace(self),
                CellKind::Symbol => Gc::<Symbol>::from_address(address).description.trace(self),
                CellKind::BigInt => self.external_bytes(
                    Gc::<JsBigInt>::from_address(address).value.bits() as usize / 8,
                ),
                CellKind::TypedArray => Gc::<TypedArray>::from_address(address)
                    .get_ref()
                    .trace(self),
                CellKind::Coroutine => Gc::<Coroutine>::from_address(address).get_ref().trace(self),
                CellKind::Closure => Gc::<Closure>::from_address(address).get_ref().trace(self),
                CellKind::NativeFunction => Gc::<NativeFunction>::from_address(address)
                    .get_ref()
                    .trace(self),
                CellKind::Instance | CellKind::CallableInstance => {
                    self.visit_data(cell, &Gc::<Instance<()>>::from_address(address).class.table);
                }
            }
        }
    }

    /// # Safety
    /// `table` must be that of `cell`.
    unsafe fn visit_data(&mut self, cell: Gc<Header>, table: &'static TraceTable) {
        // SAFETY: the caller promises it.
        unsafe { (table.trace)(cell, self) };
        if std::mem::take(&mut self.wants_sweep) {
            self.weak_holders.push((cell, table));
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

impl Trace for Value {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if let Some(cell) = self.as_cell() {
            tracer.mark_soon(cell);
        }
    }
}

impl<T> Trace for Gc<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        tracer.mark(self.erase());
    }
}

impl Trace for ShapeId {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if *self != ShapeId::NONE {
            tracer.shapes.get(*self).trace(tracer);
        }
    }
}

impl<T: Trace + Copy> Trace for Cell<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.get().trace(tracer);
    }
}

impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        // SAFETY: whoever holds a borrow is stopped in an allocation, and the data is only read.
        unsafe { &*self.as_ptr() }.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        // SAFETY: as above.
        unsafe { &*self.as_ptr() }.sweep_weak(survivors);
    }
}

impl<T: Trace> Trace for OnceCell<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.get().into_iter().for_each(|data| data.trace(tracer));
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        (**self).trace(tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

macro_rules! trace_items {
    ($($collection:ty),*) => {$(
        impl<T: Trace> Trace for $collection {
            #[inline]
            fn trace(&self, tracer: &mut Tracer<'_>) {
                self.iter().for_each(|item| item.trace(tracer));
            }
        }
    )*};
}

trace_items!([T], Vec<T>, VecDeque<T>, Option<T>);
