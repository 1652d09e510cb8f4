//! Out-of-line storage. Each has a header of its own and traces itself, so a pointer into it is
//! enough to keep it.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::ops::Range;

use super::cell::LARGE;
use super::{CellKind, Gc, GcCell, Header, Heap, cell_type, size_class};
use crate::{Value, Vm};

/// What a run of [`Values`] may hold besides holes. A kind only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum ElementKind {
    Int32 = 0,
    /// Numbers, the integral ones too in the encoding of a double. No hole comes before an element,
    /// so one that is there vouches for all those before it.
    PackedDouble = 1,
    /// The same numbers, with holes anywhere.
    HoleyDouble = 3,
    Generic = 4,
}

impl ElementKind {
    /// Only the two kinds of doubles have this bit.
    pub const DOUBLE_BIT: u8 = ElementKind::PackedDouble as u8;
    /// Those two differ only in this one.
    pub const HOLEY_BIT: u8 = ElementKind::HoleyDouble as u8 - ElementKind::DOUBLE_BIT;

    #[inline]
    pub fn is_double(self) -> bool {
        self as u8 & ElementKind::DOUBLE_BIT != 0
    }
}

/// A fixed number of values: elements, overflow slots, a context (whose first value is its parent)
/// or a list.
#[repr(C)]
pub struct Values {
    header: Header,
}

cell_type!(Values, CellKind::Values);

impl Values {
    /// `capacity` holes.
    #[inline]
    pub fn new(vm: &mut Vm, capacity: usize) -> Gc<Values> {
        Values::with_kind(vm, capacity, ElementKind::Generic)
    }

    #[inline]
    pub(crate) fn with_kind(vm: &mut Vm, capacity: usize, kind: ElementKind) -> Gc<Values> {
        let word = u32::try_from(capacity).expect("sizes are checked against the heap limit");
        let header = Header::new(CellKind::Values, word, kind as u8);
        vm.allocate(Values { header }, capacity * size_of::<Value>())
    }

    #[inline]
    pub fn from_slice(vm: &mut Vm, values: &[Value]) -> Gc<Values> {
        let values = values.iter().copied();
        Values::collect(vm, values.len(), ElementKind::Generic, values)
    }

    /// Storage that starts with `values`, which are encoded for `kind`, and has holes after them.
    /// They are read after the allocation, so they must be held on the stack or by a live cell.
    #[inline(always)]
    pub fn collect(
        vm: &mut Vm,
        capacity: usize,
        kind: ElementKind,
        values: impl IntoIterator<Item = Value>,
    ) -> Gc<Values> {
        let storage = Values::with_kind(vm, capacity, kind);
        for (cell, value) in storage.cells().iter().zip(values) {
            cell.init(storage, value);
        }
        storage
    }

    /// The largest capacity that takes no more memory than `capacity`.
    #[inline]
    pub(crate) fn round_up(capacity: usize) -> usize {
        match size_class(size_of::<Values>() + capacity * size_of::<Value>()) {
            Some((_, size)) => (size - size_of::<Values>()) / size_of::<Value>(),
            None => capacity,
        }
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.header.word.get() as usize
    }

    #[inline]
    pub fn kind(&self) -> ElementKind {
        match self.header.flags.get() {
            0 => ElementKind::Int32,
            1 => ElementKind::PackedDouble,
            3 => ElementKind::HoleyDouble,
            _ => ElementKind::Generic,
        }
    }

    pub(crate) fn set_kind(&self, kind: ElementKind) {
        self.header.flags.set(kind as u8);
    }

    /// Must come with each change that may leave a hole before an element.
    #[inline]
    pub(crate) fn allow_holes(&self) {
        if self.kind() == ElementKind::PackedDouble {
            self.set_kind(ElementKind::HoleyDouble);
        }
    }
}

impl Gc<Values> {
    /// Their owner is the storage itself.
    #[inline]
    pub fn cells(&self) -> &[GcCell<Value>] {
        let first = (self.address() + size_of::<Values>()) as *const _;
        // SAFETY: that many values follow the header, and zeroes are holes.
        unsafe { std::slice::from_raw_parts(first, self.capacity()) }
    }

    /// For many stores, with one barrier. Doubles are no longer packed after it.
    #[inline]
    pub fn cells_mut<'a>(&'a self, vm: &'a mut Vm) -> &'a [Cell<Value>] {
        self.allow_holes();
        GcCell::open(self.cells(), vm, *self)
    }

    /// Whether the place before `index` is a hole.
    #[inline]
    pub(crate) fn follows_hole(self, index: usize) -> bool {
        index > 0 && self.get(index - 1).is_hole()
    }

    #[inline]
    pub fn get(self, index: usize) -> Value {
        self.cells()[index].get()
    }

    /// Makes holes.
    #[inline]
    pub fn clear(self, range: Range<usize>) {
        let next = self.cells().get(range.end);
        if !range.is_empty() && next.is_some_and(|next| !next.get().is_hole()) {
            self.allow_holes();
        }
        for cell in &self.cells()[range] {
            cell.set_immediate(Value::HOLE);
        }
    }

    /// Moves values as `memmove` does.
    #[inline]
    pub fn copy_within(self, vm: &mut Vm, from: Range<usize>, to: usize) {
        vm.heap.note_moved_values(self);
        if self.follows_hole(from.end) || self.follows_hole(to) {
            self.allow_holes();
        }
        let target = &self.cells()[to..][..from.len()];
        let source = &self.cells()[from];
        // SAFETY: both ranges are in bounds, and cells may be written through a shared reference.
        unsafe { std::ptr::copy(source.as_ptr(), target.as_ptr().cast_mut(), source.len()) };
    }

    /// Whether it has memory of its own, and so can do [`Self::without_first`].
    #[inline]
    pub fn is_large(self) -> bool {
        self.header.mark.get() & LARGE != 0
    }

    /// The same storage without its first `count` values, if it is large and has more than those.
    /// `self` is left empty, and no cell may go on referring to it.
    #[inline]
    pub fn without_first(self, heap: &mut Heap, count: usize) -> Option<Gc<Values>> {
        if !self.is_large() || !(1..self.capacity()).contains(&count) {
            return None;
        }
        let old = &self.header;
        let capacity = self.capacity() - count;
        let header = Header::new(CellKind::Values, capacity as u32, old.flags.get());
        header.mark.set(old.mark.get());
        header.needs_barrier.set(!old.is_young());

        // Each word that is given up becomes empty storage, which the list of large cells skips.
        let words = self.address() as *mut Header;
        // SAFETY: a header is the size of the value that it replaces, and the values after the last
        // are in the same cell.
        let trimmed = unsafe {
            for index in 1..count {
                words.add(index).write(Header::new(CellKind::Values, 0, 0));
            }
            words.add(count).write(header);
            Gc::from_address(words.add(count) as usize)
        };

        // The remembered set may still hold the old header.
        old.word.set(0);
        if !old.needs_barrier.get() {
            heap.write_barrier(trimmed);
        }
        heap.note_moved_values(trimmed);
        Some(trimmed)
    }

    /// A copy with room for `capacity` values.
    pub fn resized(self, vm: &mut Vm, capacity: usize) -> Gc<Values> {
        let copy = Values::with_kind(vm, capacity, self.kind());
        let count = capacity.min(self.capacity());
        let target = copy.cells().as_ptr().cast_mut();
        // SAFETY: both have that many values, and cells may be written through a shared reference.
        unsafe { target.copy_from_nonoverlapping(self.cells().as_ptr(), count) };
        copy
    }
}
