//! The collected heap: cells that never move, bump-allocated from the free runs of size-class
//! blocks.
//!
//! Marks are sticky: a cell that survives is old until the next full collection. A young collection
//! traces from the roots and from the old cells that the write barrier remembered. A cell that the
//! stack points to stays remembered through a collection, so a store into a cell that is held from
//! its allocation, or from an earlier barrier, needs none.
#![allow(unsafe_code)]

mod block;
mod cell;
mod charge;
mod collect;
mod list;
mod recover;
mod storage;
mod trace;

use std::ops::Range;
use std::sync::{Arc, Weak};
use std::time::Duration;

use block::{Block, Chunks, LargeCell};
pub use cell::{Boxed, CellKind, CellType, Gc, Header, Managed};
pub(crate) use cell::{TraceTable, cell_type};
pub use charge::Charge;
pub(crate) use charge::{Share, Tally};
pub use list::List;
pub use storage::{Bytes, ElementKind, Values};
pub use trace::{Survivors, Trace, Tracer};

use crate::object::ShapeId;
use crate::{JsResult, Limit, Value, Vm};

const CELL_SIZES: [usize; 31] = [
    16, 24, 32, 40, 48, 56, 64, 72, 80, 88, 96, 104, 112, 120, 128, 144, 160, 192, 224, 256, 288,
    336, 400, 480, 552, 664, 800, 1064, 1328, 1600, 2000,
];
pub const MAX_SMALL_CELL: usize = CELL_SIZES[CELL_SIZES.len() - 1];
const MIN_NURSERY: usize = 2 << 20;
const MAX_NURSERY: usize = 32 << 20;
const MIN_FULL_THRESHOLD: usize = 24 << 20;
/// The old cells may double between full collections up to this size, and beyond it grow by half.
const MAX_DOUBLING: usize = 48 << 20;
const LARGE: u8 = 0x80;

/// For each size in words, the smallest class that holds it.
static CLASS_OF_WORDS: [u8; MAX_SMALL_CELL / 8 + 1] = {
    let mut classes = [0; MAX_SMALL_CELL / 8 + 1];
    let mut words = 1;
    while words < classes.len() {
        classes[words] =
            classes[words - 1] + (words * 8 > CELL_SIZES[classes[words - 1] as usize]) as u8;
        words += 1;
    }
    classes
};

/// The index of the bump allocator for cells of `size` bytes, and the size that they really get.
#[inline]
pub fn size_class(size: usize) -> Option<(usize, usize)> {
    let class = usize::from(*CLASS_OF_WORDS.get(size.div_ceil(8))?);
    Some((class, CELL_SIZES[class]))
}

/// Zeroed memory for whole cells. Native code allocates from it too.
#[derive(Clone, Copy, Default)]
#[repr(C)]
pub struct Bump {
    pub cursor: usize,
    pub limit: usize,
}

#[derive(Default)]
struct SizeClass {
    blocks: Vec<Block>,
    unswept: Vec<Block>,
    runs: Vec<Range<usize>>,
}

struct Finalizer {
    cell: Gc<Header>,
    drop: unsafe fn(usize),
}

/// Keeps a value alive from anywhere, until the last clone is dropped.
#[derive(Clone)]
pub struct Root(Arc<Value>);

impl Root {
    pub fn get(&self) -> Value {
        *self.0
    }
}

#[derive(Default)]
#[repr(C)]
pub struct Heap {
    pub bumps: [Bump; CELL_SIZES.len()],
    classes: [SizeClass; CELL_SIZES.len()],
    chunks: Chunks,
    large: Vec<LargeCell>,
    /// Where in `large` the cell that last gave up its front was.
    last_trimmed: usize,
    remembered: Vec<Gc<Header>>,
    promoted: Vec<Gc<Header>>,
    roots: Vec<Weak<Value>>,
    /// The old cells' come first.
    finalizers: Vec<Finalizer>,
    old_finalizers: usize,
    /// The mark of an old cell, 1 or 2. A full collection flips it.
    color: u8,
    young_bytes: usize,
    old_bytes: usize,
    /// Bytes that surviving cells own in Rust's heap.
    external_bytes: usize,
    /// The bytes of every [`Charge`].
    charges: Tally,
    nursery_size: usize,
    full_threshold: usize,
    allocations: u64,
    pauses: u32,
    /// Where the running segment of the native stack begins. There is none, and no collection,
    /// while the host's code runs.
    pub(crate) stack_base: Option<usize>,
    pub max_bytes: usize,
    reprieve: recover::Reprieve,
    /// Collect at every so many allocations.
    pub stress_interval: Option<u64>,
    pub collections: u64,
    pub time_collecting: Duration,
}

impl Heap {
    pub(crate) fn new() -> Heap {
        let mut heap = Heap::default();
        (heap.color, heap.max_bytes) = (1, 4 << 30);
        (heap.nursery_size, heap.full_threshold) = (MIN_NURSERY, MIN_FULL_THRESHOLD);
        heap
    }

    /// Call this when `cell` gets a reference to another cell.
    #[inline]
    pub fn write_barrier<T>(&mut self, cell: Gc<T>) {
        if cell.erase().needs_barrier.get() {
            self.remember(cell.erase());
        }
    }

    #[cold]
    fn remember(&mut self, cell: Gc<Header>) {
        cell.needs_barrier.set(false);
        self.remembered.push(cell);
    }

    /// A barrier for a writer that does not know which cell it writes to: `value` will survive the
    /// next collection.
    pub fn promote(&mut self, value: impl Into<Value>) {
        self.promoted.extend(
            value
                .into()
                .as_cell()
                .filter(|cell| cell.mark.get() & !LARGE == 0),
        );
    }

    pub fn root(&mut self, value: Value) -> Root {
        if self.roots.len() == self.roots.capacity() {
            self.roots.retain(|root| root.strong_count() > 0);
            self.roots.reserve(self.roots.len());
        }
        let root = Root(Arc::new(value));
        self.roots.push(Arc::downgrade(&root.0));
        root
    }

    /// Counts memory that a cell has just taken in Rust's heap toward the next collection.
    pub fn note_external_bytes(&mut self, bytes: usize) {
        self.young_bytes += bytes;
    }

    pub fn used_bytes(&self) -> usize {
        self.old_bytes + self.young_bytes
    }

    fn allocate_slowly(&mut self, size: usize) -> usize {
        let Some((class, size)) = size_class(size) else {
            self.young_bytes += size;
            return self.large.push_mut(LargeCell::new(size)).address;
        };
        let SizeClass {
            blocks,
            unswept,
            runs,
        } = &mut self.classes[class];
        let mut run = loop {
            match runs.pop() {
                Some(run) => break run,
                None => unswept
                    .pop()
                    .unwrap_or_else(|| *blocks.push_mut(self.chunks.take(size)))
                    .sweep(runs),
            }
        };
        if self.stress_interval.is_some() && run.len() > size {
            // One cell at a time, so that every allocation is counted.
            runs.push(run.start + size..run.end);
            run.end = run.start + size;
        }
        self.young_bytes += run.len();
        self.bumps[class] = Bump {
            cursor: run.start + size,
            limit: run.end,
        };
        run.start
    }

    #[inline]
    fn bump(&mut self, size: usize) -> Option<usize> {
        let (class, size) = size_class(size)?;
        let bump = &mut self.bumps[class];
        let address = bump.cursor;
        (address != bump.limit).then(|| {
            bump.cursor += size;
            address
        })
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
            // SAFETY: a finalizer runs once, on the cell that it was made for.
            let drop = |address| unsafe { (address as *mut T).drop_in_place() };
            self.finalizers.push(Finalizer {
                cell: cell.erase(),
                drop,
            });
        }
        cell
    }
}

impl Drop for Heap {
    fn drop(&mut self) {
        for finalizer in self.finalizers.drain(..) {
            // SAFETY: the cell is never used again, and its memory is freed only after this.
            unsafe { (finalizer.drop)(finalizer.cell.address()) };
        }
    }
}

impl Vm {
    /// Makes a cell of `contents` followed by `extra` zeroed bytes. It may collect first.
    #[inline]
    pub(crate) fn allocate<T: CellType>(&mut self, contents: T, extra: usize) -> Gc<T> {
        const { assert!(align_of::<T>() <= 8) };
        let size = size_of::<T>() + extra;
        // SAFETY: every cell starts with a header.
        let header = unsafe { &*std::ptr::from_ref(&contents).cast::<Header>() };
        let shape = if header.kind >= CellKind::Object {
            ShapeId(header.word.get())
        } else {
            ShapeId::NONE
        };
        let address = self
            .heap
            .bump(size)
            .unwrap_or_else(|| self.allocate_keeping(shape, size));
        // SAFETY: the memory was just allocated.
        unsafe { self.heap.initialize(address, size, contents) }
    }

    /// An object that is not in the heap yet has only the id of its shape, which a collection would
    /// not find.
    #[cold]
    fn allocate_keeping(&mut self, shape: ShapeId, size: usize) -> usize {
        let shape = (shape != ShapeId::NONE).then(|| self.shape(shape));
        let address = self.allocate_slowly(size);
        std::hint::black_box(shape);
        address
    }

    /// For contents that hold values in Rust's heap, where a collection would not find them.
    pub(crate) fn allocate_without_collecting<T: CellType>(&mut self, contents: T) -> Gc<T> {
        let cell = self.without_collecting(|vm| vm.allocate(contents, 0));
        self.collect_if_due();
        cell
    }

    /// Runs `work`, during which values may be held anywhere.
    pub fn without_collecting<R>(&mut self, work: impl FnOnce(&mut Vm) -> R) -> R {
        self.heap.pauses += 1;
        let result = work(self);
        self.heap.pauses -= 1;
        result
    }

    /// The address of `size` zeroed bytes, which must get a header before the next allocation.
    #[inline]
    pub(crate) fn allocate_raw(&mut self, size: usize) -> usize {
        self.heap
            .bump(size)
            .unwrap_or_else(|| self.allocate_slowly(size))
    }

    #[cold]
    fn allocate_slowly(&mut self, size: usize) -> usize {
        self.heap.allocations += 1;
        self.collect_if_due();
        if size > MAX_SMALL_CELL {
            self.prepare_for_large_cell(size);
        }
        self.heap.allocate_slowly(size)
    }

    /// Growing a list or flattening a rope cannot fail, so this asks for the program to be stopped
    /// at its next poll. A copy may exceed the limit for as long as its original lives.
    fn prepare_for_large_cell(&mut self, size: usize) {
        let max_bytes = self.heap.max_bytes;
        if self.heap.used_bytes() + size <= max_bytes.saturating_add(max_bytes / 2) {
            return;
        }
        self.collect(true);
        if size > max_bytes {
            self.interrupt.request(Limit::Heap);
        }
    }

    pub(crate) fn collect_if_due(&mut self) {
        let heap = &self.heap;
        let is_stressed = heap
            .stress_interval
            .is_some_and(|interval| heap.allocations >= interval);
        if heap.young_bytes >= heap.nursery_size || is_stressed {
            // Large cells can take the heap far past its limit while they are still young.
            let is_overfull =
                heap.used_bytes() > heap.max_bytes.saturating_add(heap.nursery_size * 2);
            let is_full = heap.old_bytes >= heap.full_threshold
                || is_overfull
                || (is_stressed && heap.collections % 8 == 7);
            self.collect(is_full);
        }
    }

    /// Call this before an allocation whose size a program controls, in either heap.
    #[inline]
    pub fn check_allocation(&mut self, bytes: usize) -> JsResult<()> {
        let fits = |heap: &Heap| {
            (heap.used_bytes() + heap.charges.total()).saturating_add(bytes) <= heap.max_bytes
        };
        if fits(&self.heap) || self.heap.is_reprieved(bytes) {
            return Ok(());
        }
        self.collect(true);
        if fits(&self.heap) {
            Ok(())
        } else {
            Err(self.terminate(Limit::Heap))
        }
    }
}
