//! The heap verifier. In a debug build under `--stress-gc` it runs just before a collection, and
//! panics at the first reference that is wrong in one of two ways:
//!
//! - **A missed barrier.** An old cell that is not remembered refers to a young cell that is not
//!   promoted. This counts even if something else happens to keep the young cell alive.
//! - **A dangling reference.** A cell or a root refers to memory that is free, or to a cell that an
//!   earlier collection found dead.
//!
//! It checks every allocated cell, reachable or not. It sees the references that [`Trace`] shows
//! it, so the entries of a `WeakMap` but no other weak ones.
//!
//! [`Trace`]: super::Trace

use rustc_hash::FxHashSet;

use super::{Gc, Header, Heap, Tracer};
use crate::Vm;

/// A heap of `n` times this size is verified at every `n`th collection, which bounds the average
/// cost for each collection. A test that is meant for the verifier should keep its heap small.
const BYTES_PER_COLLECTION: usize = 256 << 10;

impl Vm {
    /// The heap must be prepared to find cells, and no collection may be under way.
    pub(super) fn verify_heap(&mut self) {
        let promoted: FxHashSet<Gc<Header>> = self.heap.promoted.iter().copied().collect();
        let in_slots = self.heap.targets_of_remembered_slots();
        let mut tracer = Tracer::listing(&self.shapes);

        self.heap.trace_host_roots(&mut tracer);
        self.trace_roots(&mut tracer);
        for target in tracer.take_listed() {
            assert!(
                self.heap.is_live(target),
                "dangling reference: a root refers to a dead cell at {:#x}",
                target.address()
            );
        }

        for owner in self.heap.live_cells() {
            if let Some(storage) = owner.cast::<super::Values>()
                && storage.kind() == super::ElementKind::PackedDouble
            {
                assert!(
                    !storage.has_hole_before_element(),
                    "packed doubles have a hole among them"
                );
            }
            tracer.visit(owner);
            for target in tracer.take_listed() {
                assert!(
                    self.heap.is_live(target),
                    "dangling reference: a cell of kind {} refers to a dead cell at {:#x}",
                    owner.describe(),
                    target.address()
                );
                let is_unrecorded = owner.needs_barrier.get()
                    && target.is_young()
                    && !in_slots.contains(&[owner, target]);
                assert!(
                    !is_unrecorded || promoted.contains(&target),
                    "missed write barrier: an old cell of kind {} refers to a young one of kind {}",
                    owner.describe(),
                    target.describe()
                );
            }
        }
    }
}

impl Heap {
    pub(super) fn is_verification_due(&self) -> bool {
        let period = self.old_bytes.div_ceil(BYTES_PER_COLLECTION).max(1);
        self.stress_interval.is_some() && self.collections.is_multiple_of(period as u64)
    }

    /// Pairs of the storage and the cell that it refers to.
    fn targets_of_remembered_slots(&self) -> FxHashSet<[Gc<Header>; 2]> {
        let slots = self.remembered_slots.iter();
        slots
            .filter_map(|slot| Some([slot.storage.erase(), slot.value()?.as_cell()?]))
            .collect()
    }

    fn is_live(&self, cell: Gc<Header>) -> bool {
        self.live_cell_at(cell.address()) == Some(cell)
    }

    fn live_cells(&self) -> impl Iterator<Item = Gc<Header>> {
        let blocks = self.classes.iter().flat_map(|class| class.blocks());
        let small = blocks.flat_map(|block| block.live_cells());
        small.chain(self.large.iter())
    }
}

impl Gc<Header> {
    /// The kind, and the Rust type if the kind does not tell it.
    fn describe(self) -> String {
        match self.trace_table() {
            Some(table) => format!("{:?} ({})", self.kind, (table.type_name)()),
            None => format!("{:?}", self.kind),
        }
    }
}
