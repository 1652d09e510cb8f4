//! What fields are known to hold at one place, and what each loop may write.

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_runtime::tuning::passes::MAX_MEMORY_FACTS;

use crate::cfg::{BlockId, Cfg};
use crate::ir::{Class, Field, Graph, Node, Op};

/// Stands for every element, whatever its index.
pub(super) const ANY_ELEMENT: Field = Field::Element(u32::MAX);

#[derive(Clone, Copy, PartialEq)]
pub(super) struct Location {
    pub cell: Node,
    pub field: Field,
    /// That of `ANY_ELEMENT`.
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

    /// What a load reads or a store writes.
    pub fn accessed_by(graph: &Graph, node: Node) -> Option<Location> {
        let values = graph[node].values();
        match graph[node].op {
            Op::Load(field) | Op::Store(field) => Some(Location::of(values[0], field)),
            Op::LoadElement | Op::StoreElement => Some(Location {
                cell: values[0],
                field: ANY_ELEMENT,
                index: Some(values[1]),
            }),
            Op::ReserveSlot(_) => Some(Location::of(values[0], Field::Slots)),
            Op::ReserveElement => Some(Location::of(values[0], Field::Elements)),
            _ => None,
        }
    }
}

#[derive(Clone, Default)]
pub(super) struct Memory(Vec<(Location, Node)>);

impl Memory {
    pub fn get(&self, location: Location) -> Option<Node> {
        self.0
            .iter()
            .rev()
            .find(|fact| fact.0 == location)
            .map(|fact| fact.1)
    }

    pub fn set(&mut self, location: Location, value: Node) {
        self.0.retain(|fact| fact.0 != location);
        if self.0.len() == MAX_MEMORY_FACTS {
            self.0.remove(0);
        }
        self.0.push((location, value));
    }

    pub fn forget(&mut self, mut is_stale: impl FnMut(Location, Node) -> bool) {
        self.0
            .retain(|&(location, value)| !is_stale(location, value));
    }

    pub fn intersect(&mut self, other: &Memory) {
        self.0.retain(|fact| other.0.contains(fact));
    }
}

/// What a loop may change in the cells that exist before it.
#[derive(Default)]
pub(super) struct Writes {
    everything: bool,
    fields: FxHashSet<Field>,
}

impl Writes {
    /// By loop header.
    pub fn of_loops(graph: &Graph, cfg: &Cfg) -> FxHashMap<BlockId, Writes> {
        let mut loops: FxHashMap<BlockId, Writes> = FxHashMap::default();
        for (id, header) in cfg
            .ids()
            .flat_map(|id| cfg.loops_around(id).map(move |header| (id, header)))
        {
            let writes = loops.entry(header).or_default();
            let is_fresh = |cell| {
                matches!(graph[cell].op, Op::Allocate(_)) && cfg.is_in_loop(cfg.home(cell), header)
            };
            for node in cfg
                .nodes(id)
                .filter(|&node| graph[node].op.class() != Class::Read)
            {
                writes.everything |= graph[node].op.runs_javascript();
                if graph[node].op == Op::StoreAnyElement {
                    writes.fields.extend([ANY_ELEMENT, Field::ElementKind]);
                }
                writes.fields.extend(
                    Location::accessed_by(graph, node)
                        .filter(|it| !is_fresh(it.cell))
                        .map(|it| it.field),
                );
            }
        }
        loops
    }

    pub fn includes(&self, field: Field) -> bool {
        !field.is_immutable() && (self.everything || self.fields.contains(&field))
    }
}
