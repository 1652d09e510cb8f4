//! The collected heap. `docs/memory.md` has the rules that code which holds cells must follow.
//!
//! Cells never move. A small cell is bump-allocated from a free run in a block of its size class,
//! and a large one has memory of its own.
//!
//! The collector is generational by *sticky marks*. A new cell is unmarked, or *young*. A cell that
//! survives a collection keeps its mark, and is *old* until a full collection starts afresh. A
//! young collection does not look inside old cells, except those in the *remembered set*. The write
//! barrier puts an old cell there when it gets a new reference.
//!
//! | file | its job |
//! |---|---|
//! | `cell`, `boxed`, `storage`, `bytes`, `list` | the header, the pointer, and the general kinds of cell |
//! | `size_class`, `block`, `large`, `allocate` | where cells lie, and how they are made |
//! | `barrier`, `remembered` | stores into cells, and what they record |
//! | `trace`, `no_cells`, `weak` | what refers to what |
//! | `roots`, `stale`, `mark` | finding all that is reachable |
//! | `collect`, `finalizers` | one collection, in one step or in several |
//! | `schedule`, `charge`, `recover` | when to collect, and the heap limit |
//! | `verify` | the check for missed barriers and dangling references |

mod allocate;
mod barrier;
mod block;
mod boxed;
mod bytes;
mod cell;
mod charge;
mod collect;
mod finalizers;
mod large;
mod list;
mod mark;
mod no_cells;
mod recover;
mod remembered;
mod roots;
mod schedule;
mod size_class;
mod stale;
mod storage;
#[cfg(test)]
mod tests;
mod trace;
mod verify;
mod weak;

use std::time::Duration;

pub(crate) use allocate::zero;
pub use barrier::{GcCell, GcOnceCell, GcRefCell};
use block::Chunks;
pub(crate) use boxed::TraceTable;
pub use boxed::{Boxed, Managed};
pub use bytes::{Bytes, Plain};
pub(crate) use cell::cell_type;
pub use cell::{CellKind, CellType, Gc, Header};
pub use charge::Charge;
pub(crate) use charge::{Share, Tally};
use finalizers::Finalizers;
use large::LargeCells;
pub use list::List;
pub(crate) use mark::Survivors;
pub use mark::Tracer;
pub use no_cells::{NoCells, assert_no_cells};
pub use roots::Root;
pub use size_class::{Bump, MAX_SMALL_CELL, size_class};
use size_class::{CLASS_COUNT, SizeClass};
pub use storage::{ElementKind, Values};
pub use trace::{Trace, any_value};
pub(crate) use trace::{
    local_trace_fields as trace_fields, local_trace_variants as trace_variants,
};
pub(crate) use weak::Sweep;
pub use weak::WeakValue;

const DEFAULT_MAX_BYTES: usize = 4 << 30;

#[derive(Default)]
#[repr(C)]
pub struct Heap {
    /// The free run that each size class allocates from.
    pub bumps: [Bump; CLASS_COUNT],
    classes: [SizeClass; CLASS_COUNT],
    /// Dropping these drops the cells, so they come before the memory that the cells lie in.
    finalizers: Finalizers,
    chunks: Chunks,
    large: LargeCells,

    /// The old cells that may refer to young ones.
    remembered: Vec<Gc<Header>>,
    /// The same for single values of huge storage.
    remembered_slots: Vec<remembered::Slot>,
    /// The young cells that survive the next young collection, whatever refers to them.
    promoted: Vec<Gc<Header>>,
    roots: roots::Roots,
    externals: bytes::Externals,
    /// The collection that has begun and not ended.
    marking: Option<mark::Marking>,
    /// The mark of an old cell, 1 or 2. A full collection flips it, which unmarks every cell.
    color: u8,

    /// What has been allocated since the last collection.
    young_bytes: usize,
    /// What survived the last collection, `external_bytes` included.
    old_bytes: usize,
    /// What old cells own in Rust's heap.
    external_bytes: usize,
    /// The bytes of every [`Charge`].
    charges: Tally,
    /// A collection is due when `young_bytes` reaches this.
    nursery_size: usize,
    /// That collection is a full one if `old_bytes` has reached this.
    full_threshold: usize,
    /// What was allocated between the last full collection and the last young one.
    bytes_since_full: usize,
    /// Most of what was young survived the last young collection.
    keeps_most: bool,
    /// Data outlives the nursery, and dies later. In a heap that only grows, young collections go on,
    /// since they notice at once when that ends.
    holds_cache: bool,
    /// So many of the next collections are full ones, with no young one between them.
    rounds_without_young: u32,
    /// How often the slow path has allocated since the last collection.
    allocations: u64,
    /// How many calls of [`Vm::without_collecting`](crate::Vm::without_collecting) are running.
    pauses: u32,
    /// Where the running segment of the native stack begins. There is none, and no collection,
    /// while the host's code runs.
    pub(crate) stack_base: Option<usize>,
    pub max_bytes: usize,
    reprieve: recover::Reprieve,
    stale_words: stale::StaleWords,
    /// Collect at every so many allocations. A debug build then also verifies the heap.
    pub stress_interval: Option<u64>,
    pub collections: u64,
    pub time_collecting: Duration,
    pub longest_pause: Duration,
}

impl Heap {
    pub(crate) fn new() -> Heap {
        Heap {
            color: 1,
            max_bytes: DEFAULT_MAX_BYTES,
            nursery_size: schedule::MIN_NURSERY,
            full_threshold: schedule::MIN_FULL_THRESHOLD,
            ..Heap::default()
        }
    }

    /// Counts memory that a cell has just taken in Rust's heap toward the next collection.
    pub fn note_external_bytes(&mut self, bytes: usize) {
        self.young_bytes += bytes;
    }

    pub fn used_bytes(&self) -> usize {
        self.old_bytes + self.young_bytes
    }

    /// Must come before each use of `live_cell_at`.
    fn prepare_to_find_cells(&mut self) {
        self.large.sort();
        for (class, &bump) in self.classes.iter().zip(&self.bumps) {
            class.label_free_runs(bump);
        }
    }

    /// The cell around `address`, if it is allocated and not known to be dead.
    fn live_cell_at(&self, address: usize) -> Option<Gc<Header>> {
        let small = self.chunks.live_cell_at(address);
        small.or_else(|| self.large.cell_at(address))
    }
}
