//! Making cells.
//!
//! The fast path moves the cursor of a size class, and compiled code has a copy of it. Only the
//! slow path, which fetches the next free run or makes a large cell, may collect.
#![allow(unsafe_code)]

use super::block::label_as_free;
use super::cell::LARGE;
use super::mark::prefetch;
use super::{Bump, CellKind, CellType, Gc, Header, Heap, MAX_SMALL_CELL, size_class};
use crate::Vm;
use crate::object::ShapeId;

/// A larger nursery has left the caches by the time that its memory is used again.
const MAX_CACHED_NURSERY: usize = 32 << 20;
const CACHE_LINE: usize = 64;

impl Vm {
    /// Makes a cell of `contents` followed by `extra` zeroed bytes. It may collect first.
    #[inline]
    pub(crate) fn allocate<T: CellType>(&mut self, contents: T, extra: usize) -> Gc<T> {
        const { assert!(align_of::<T>() <= 8) };
        let size = size_of::<T>() + extra;
        let address = match self.heap.bump(size) {
            Some(address) => address,
            None => self.allocate_keeping(shape_of_object(&contents), size),
        };
        // SAFETY: the memory was just allocated.
        unsafe {
            zero(address, size_of::<T>(), size);
            self.heap.initialize(address, size, contents)
        }
    }

    /// For contents that hold values in Rust's heap, where a collection would not find them.
    pub(crate) fn allocate_without_collecting<T: CellType>(&mut self, contents: T) -> Gc<T> {
        let cell = self.without_collecting(|vm| vm.allocate(contents, 0));
        self.collect_if_due();
        cell
    }

    /// The address of `size` bytes, which must all be written before the next allocation.
    #[inline]
    pub(crate) fn allocate_raw(&mut self, size: usize) -> usize {
        match self.heap.bump(size) {
            Some(address) => address,
            None => self.allocate_slowly(size),
        }
    }

    /// The address of `count` neighbouring cells, which must all be written before the next allocation.
    /// `size` is that of a class whose current run has no room for them.
    pub(crate) fn allocate_several(&mut self, size: usize, count: usize) -> usize {
        let (class, _) = size_class(size).expect("only small cells are allocated together");
        let rest = std::mem::take(&mut self.heap.bumps[class]);
        label_as_free(rest.cursor..rest.limit, size);
        self.heap.allocations += 1;
        self.collect_if_due();
        self.heap.allocate_from_next_run(class, size, count)
    }

    /// Keeps `shape` alive while it allocates. An object that is not in the heap yet has only the
    /// id of its shape, which a collection would not find.
    #[cold]
    fn allocate_keeping(&mut self, shape: ShapeId, size: usize) -> usize {
        let shape = (shape != ShapeId::NONE).then(|| self.shape(shape));
        let address = self.allocate_slowly(size);
        std::hint::black_box(shape);
        address
    }

    #[cold]
    fn allocate_slowly(&mut self, size: usize) -> usize {
        self.heap.allocations += 1;
        self.collect_if_due();

        if let Some((class, cell_size)) = size_class(size) {
            return self.heap.allocate_from_next_run(class, cell_size, 1);
        }
        self.prepare_for_large_cell(size);
        self.heap.young_bytes += size;
        self.heap.large.allocate(size)
    }
}

impl Heap {
    #[inline]
    fn bump(&mut self, size: usize) -> Option<usize> {
        let (class, cell_size) = size_class(size)?;
        let bump = &mut self.bumps[class];
        let address = bump.cursor;
        if address == bump.limit {
            return None;
        }
        bump.cursor += cell_size;
        Some(address)
    }

    /// The whole run counts as allocated at once, so that the fast path need not count.
    fn allocate_from_next_run(&mut self, class: usize, cell_size: usize, count: usize) -> usize {
        let mut run = self.classes[class].take_run(&mut self.chunks, cell_size, count);
        let taken_end = run.start + count * cell_size;
        if self.stress_interval.is_some() && taken_end < run.end {
            // No more than is asked for, so that every allocation is counted.
            self.classes[class].runs.push(taken_end..run.end);
            run.end = taken_end;
        }
        // The program is about to write all of it, and would wait for one line after another.
        if self.allocation_until_collection() > MAX_CACHED_NURSERY {
            for line in run.clone().step_by(CACHE_LINE) {
                prefetch(line);
            }
        }
        self.young_bytes += run.len();
        self.bumps[class] = Bump {
            cursor: taken_end,
            limit: run.end,
        };
        run.start
    }

    /// # Safety
    /// `address` must be that of `size` fresh bytes from this heap.
    #[inline]
    unsafe fn initialize<T: CellType>(
        &mut self,
        address: usize,
        size: usize,
        contents: T,
    ) -> Gc<T> {
        // SAFETY: the memory is ours, and aligned for any cell.
        let cell: Gc<T> = unsafe {
            (address as *mut T).write(contents);
            Gc::from_address(address)
        };
        if size > MAX_SMALL_CELL {
            cell.erase().mark.set(LARGE);
        }
        if std::mem::needs_drop::<T>() {
            // SAFETY: the cell was just made of a `T`.
            unsafe { self.finalizers.add(cell) };
        }
        cell
    }
}

/// Zeroes the bytes from `start` on in a cell of `size` bytes, and perhaps a few before them.
///
/// # Safety
/// `cell` must be the address of a new cell of that size.
#[inline(always)]
pub(crate) unsafe fn zero(cell: usize, start: usize, size: usize) {
    /// Up to this many words, a loop is quicker than a call of memset.
    const MAX_LOOPED_WORDS: usize = 12;
    const WORD: usize = size_of::<u64>();

    let words = (cell as *mut u64).wrapping_add(start / WORD);
    let count = size.div_ceil(WORD) - start / WORD;
    // SAFETY: the size of a cell is rounded up to whole words. Volatile keeps the loop a loop.
    unsafe {
        if count <= MAX_LOOPED_WORDS {
            for index in 0..count {
                words.add(index).write_volatile(0);
            }
        } else if size <= MAX_SMALL_CELL {
            // A large cell comes zeroed from the system.
            words.write_bytes(0, count);
        }
    }
}

/// [`ShapeId::NONE`] unless `contents` are those of an object.
#[inline]
fn shape_of_object<T: CellType>(contents: &T) -> ShapeId {
    // SAFETY: every cell starts with a header.
    let header = unsafe { &*std::ptr::from_ref(contents).cast::<Header>() };
    if header.kind >= CellKind::Object {
        ShapeId(header.word.get())
    } else {
        ShapeId::NONE
    }
}
