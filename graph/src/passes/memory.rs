//! What memory is known to hold at one place, and what each loop may write.
//!
//! Two different [`Field`]s never overlap, so a store can change only loads of its own field. All
//! that is known here of an operator comes from its row in the operator table.

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_runtime::tuning::passes::MAX_MEMORY_FACTS;

use crate::cfg::{BlockId, Cfg};
use crate::ir::{Field, Graph, Node, Op, Reads, Writes};

/// Stands for every element, whatever its index.
const ANY_ELEMENT: Field = Field::Element(u32::MAX);

/// What [`Writes::ElementsAndKind`] changes.
const ELEMENTS_AND_KIND: [Field; 2] = [ANY_ELEMENT, Field::ElementKind];

/// A field or an element of one cell.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Location {
    pub cell: Node,
    pub field: Field,
    /// Which element, if `field` is `ANY_ELEMENT`.
    pub index: Option<Node>,
}

impl Location {
    pub fn of(cell: Node, field: Field) -> Location {
        Location {
            cell,
            field,
            index: None,
        }
    }

    fn element_of(graph: &Graph, access: Node) -> Location {
        let [cell, index] = graph[access].operands();
        Location {
            cell,
            field: ANY_ELEMENT,
            index: Some(index),
        }
    }

    /// The one location that `node` reads, if there is just one.
    pub fn read_by(graph: &Graph, node: Node) -> Option<Location> {
        match graph[node].op.effects().reads {
            Reads::Field(field) => Some(Location::of(graph[node].operand(), field)),
            Reads::Element => Some(Location::element_of(graph, node)),
            Reads::Nothing | Reads::CodeUnits | Reads::Buffer | Reads::Anything => None,
        }
    }
}

/// What a node does to the locations that are tracked.
pub(super) enum Change {
    Nothing,
    /// The location then holds the value.
    Store(Location, Node),
    /// These fields of any cell may change.
    Fields(&'static [Field]),
    Everything,
}

impl Change {
    pub fn made_by(graph: &Graph, node: Node) -> Change {
        let data = &graph[node];
        match data.op.effects().writes {
            Writes::Nothing => Change::Nothing,
            // No load of these is ever merged or hoisted.
            Writes::Buffer | Writes::RuntimeState => Change::Nothing,
            Writes::Field(field) => {
                Change::Store(Location::of(data.operand(), field), data.stored_value())
            }
            Writes::Element => {
                Change::Store(Location::element_of(graph, node), data.stored_value())
            }
            Writes::LargerStorage(field) => {
                Change::Store(Location::of(data.operand(), field), node)
            }
            Writes::ElementsAndKind => Change::Fields(&ELEMENTS_AND_KIND),
            Writes::Anything => Change::Everything,
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Fact {
    pub location: Location,
    pub value: Node,
}

/// The facts that hold at one place, the oldest first.
#[derive(Clone, Default)]
pub(super) struct Memory {
    facts: Vec<Fact>,
}

impl Memory {
    pub fn get(&self, location: Location) -> Option<Node> {
        let fact = self
            .facts
            .iter()
            .rev()
            .find(|fact| fact.location == location)?;
        Some(fact.value)
    }

    pub fn set(&mut self, location: Location, value: Node) {
        self.forget(|fact| fact.location == location);
        if self.facts.len() == MAX_MEMORY_FACTS {
            self.facts.remove(0);
        }
        self.facts.push(Fact { location, value });
    }

    pub fn forget(&mut self, mut is_stale: impl FnMut(Fact) -> bool) {
        self.facts.retain(|&fact| !is_stale(fact));
    }

    /// Keeps what holds on another path too.
    pub fn intersect(&mut self, other: &Memory) {
        self.facts.retain(|fact| other.facts.contains(fact));
    }
}

/// What a loop may change in the cells that exist before it.
#[derive(Default)]
pub(super) struct LoopWrites {
    everything: bool,
    fields: FxHashSet<Field>,
}

impl LoopWrites {
    /// For each loop, by its header.
    pub fn of_loops(graph: &Graph, cfg: &Cfg) -> FxHashMap<BlockId, LoopWrites> {
        let mut loops: FxHashMap<BlockId, LoopWrites> = FxHashMap::default();
        for block in cfg.ids() {
            for header in cfg.loops_around(block) {
                let is_made_in_loop = |cell: Node| {
                    matches!(graph[cell].op, Op::Allocate(_))
                        && cfg.is_in_loop(cfg.home(cell), header)
                };
                let writes = loops.entry(header).or_default();
                for node in cfg.nodes(block) {
                    match Change::made_by(graph, node) {
                        Change::Nothing => {}
                        Change::Store(location, _) if is_made_in_loop(location.cell) => {}
                        Change::Store(location, _) => _ = writes.fields.insert(location.field),
                        Change::Fields(fields) => writes.fields.extend(fields),
                        Change::Everything => writes.everything = true,
                    }
                }
            }
        }
        loops
    }

    pub fn includes(&self, field: Field) -> bool {
        !field.is_immutable() && (self.everything || self.fields.contains(&field))
    }
}
