//! Out-of-line storage. Each has a header of its own and traces itself, so a pointer into it is
//! enough to keep it.

use std::cell::Cell;

use super::block::LargeCell;
use super::{CellKind, Gc, Header, Heap, LARGE, cell_type, size_class};
use crate::{Value, Vm};

/// What a run of [`Values`] may hold besides holes. A kind only ever moves down this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(u8)]
pub enum ElementKind {
    Int32,
    /// Numbers, the integral ones too in the encoding of a double.
    Double,
    Generic,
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
        vm.allocate(
            Values {
                header: Header::new(CellKind::Values, word, kind as u8),
            },
            capacity * size_of::<Value>(),
        )
    }

    #[inline]
    pub fn from_slice(vm: &mut Vm, values: &[Value]) -> Gc<Values> {
        let storage = Values::new(vm, values.len());
        storage
            .cells()
            .iter()
            .zip(values)
            .for_each(|(cell, &value)| cell.set(value));
        storage
    }

    /// The largest capacity that takes no more memory than `capacity`.
    pub(crate) fn round_up(capacity: usize) -> usize {
        size_class((capacity + 1) * size_of::<Value>())
            .map_or(capacity, |(_, size)| size / size_of::<Value>() - 1)
    }

    #[inline]
    pub fn capacity(&self) -> usize {
        self.header.word.get() as usize
    }

    #[inline]
    pub fn kind(&self) -> ElementKind {
        match self.header.flags.get() {
            0 => ElementKind::Int32,
            1 => ElementKind::Double,
            _ => ElementKind::Generic,
        }
    }

    pub(crate) fn set_kind(&self, kind: ElementKind) {
        self.header.flags.set(kind as u8);
    }
}

impl Gc<Values> {
    /// A store through these needs a write barrier on the storage.
    #[inline]
    pub fn cells<'a>(self) -> &'a [Cell<Value>] {
        // SAFETY: that many values follow the header, and zeroes are holes.
        unsafe {
            std::slice::from_raw_parts(
                (self.address() + size_of::<Values>()) as *const _,
                self.capacity(),
            )
        }
    }

    #[inline]
    pub fn get(self, index: usize) -> Value {
        self.cells()[index].get()
    }

    #[inline]
    pub fn set(self, vm: &mut Vm, index: usize, value: Value) {
        self.cells()[index].set(value);
        vm.heap.write_barrier(self);
    }

    /// Moves values as `memmove` does.
    #[inline]
    pub fn copy_within(self, from: std::ops::Range<usize>, to: usize) {
        let (to, from) = (&self.cells()[to..][..from.len()], &self.cells()[from]);
        // SAFETY: both ranges are in bounds, and cells may be written through a shared reference.
        unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), from.len()) };
    }

    /// The same storage without its first value, if it is large enough to have memory of its own.
    /// `self` is left empty, and no cell may go on referring to it.
    pub fn without_first(self, heap: &mut Heap) -> Option<Gc<Values>> {
        let (old, capacity) = (&self.get_ref().header, self.capacity().checked_sub(1)?);
        let is_owner = |large: &LargeCell| large.address == self.address();
        if !heap.large.get(heap.last_trimmed).is_some_and(is_owner) {
            heap.last_trimmed = heap.large.iter().rposition(is_owner)?;
        }
        let large = &mut heap.large[heap.last_trimmed];
        large.address += size_of::<Value>();
        let header = Header::new(CellKind::Values, capacity as u32, old.flags.get());
        header.mark.set(old.mark.get());
        header.needs_barrier.set(old.mark.get() != LARGE);
        // SAFETY: a header is the size of the value that it replaces, and the values after it are
        // in the same cell.
        let trimmed = unsafe {
            (large.address as *mut Header).write(header);
            Gc::from_address(large.address)
        };
        // The remembered set may still hold the old header.
        old.word.set(0);
        if !old.needs_barrier.get() {
            heap.write_barrier(trimmed);
        }
        Some(trimmed)
    }

    /// A copy with room for `capacity` values.
    pub fn resized(self, vm: &mut Vm, capacity: usize) -> Gc<Values> {
        let copy = Values::with_kind(vm, capacity, self.kind());
        let (to, from) = (copy.cells(), self.cells());
        // SAFETY: both have that many values, and cells may be written through a shared reference.
        unsafe {
            to.as_ptr()
                .cast_mut()
                .copy_from_nonoverlapping(from.as_ptr(), to.len().min(from.len()))
        };
        copy
    }
}

/// A fixed number of bytes, aligned to 8.
#[repr(C)]
pub struct Bytes {
    header: Header,
    length: usize,
}

cell_type!(Bytes, CellKind::Bytes);

impl Bytes {
    /// `length` zeroes. Call [`Vm::check_allocation`] first.
    pub fn new(vm: &mut Vm, length: usize) -> Gc<Bytes> {
        vm.allocate(
            Bytes {
                header: Header::new(CellKind::Bytes, 0, 0),
                length,
            },
            length,
        )
    }
}

impl Gc<Bytes> {
    #[inline]
    pub fn cells<'a>(self) -> &'a [Cell<u8>] {
        // SAFETY: that many bytes follow the fields.
        unsafe {
            std::slice::from_raw_parts(
                (self.address() + size_of::<Bytes>()) as *const _,
                self.length,
            )
        }
    }

    /// Copies `count` bytes as `memmove` does.
    pub fn copy_from(self, offset: usize, source: Gc<Bytes>, source_offset: usize, count: usize) {
        let (to, from) = (
            &self.cells()[offset..][..count],
            &source.cells()[source_offset..][..count],
        );
        // SAFETY: both ranges are in bounds, and cells may be written through a shared reference.
        unsafe { std::ptr::copy(from.as_ptr(), to.as_ptr().cast_mut(), count) };
    }
}
