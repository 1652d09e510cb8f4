//! Escape analysis. A cell that is only loaded from, stored to and named in frame states is never
//! made: its fields become values, and the deoptimizer rebuilds it.
//!
//! A cell that another one holds counts as escaping. When the holder is gone, the next round finds
//! that it does not.

use std::collections::BTreeMap;

use rustc_hash::{FxHashMap, FxHashSet};
use tiderace_runtime::Value;
use tiderace_runtime::tuning::passes::MAX_ESCAPE_ROUNDS;

use super::{eliminate, prune};
use crate::cfg::{BlockId, Cfg};
use crate::ir::*;

/// Each block keeps its own copy of what has been stored.
const BYTES_PER_STORED_FIELD: usize = 32;

pub(super) fn run(graph: &mut Graph) {
    for _ in 0..MAX_ESCAPE_ROUNDS {
        let cells: BTreeMap<_, _> = graph
            .live_nodes()
            .filter_map(|node| Some((node, captive_layout(graph, node)?)))
            .collect();
        if cells.is_empty() {
            return;
        }
        let cells = cells
            .into_iter()
            .map(|(cell, layout)| (cell, graph.tables.add(layout)))
            .collect();
        Replacement {
            cfg: &Cfg::new(graph),
            in_states: states_with(graph, &cells),
            graph,
            cells,
        }
        .run();
        if graph.cost.is_over() {
            return;
        }
        prune(graph);
        eliminate::run(graph);
        prune(graph);
    }
}

/// The field of its first value that `node` reads or writes, if that is fixed.
fn field_of(graph: &Graph, node: Node) -> Option<Field> {
    match graph[node].op {
        Op::Load(field) | Op::Store(field) => Some(field),
        Op::LoadElement | Op::StoreElement => {
            let [elements, index] = graph[node].operands();
            let capacity = graph.as_int32(graph.initial_value(elements, Field::Capacity)?)?;
            graph
                .as_int32(index)
                .filter(|index| (0..capacity).contains(index))
                .map(|index| Field::Element(index as u32))
        }
        _ => None,
    }
}

/// Objects that take different paths may use one place for different keys.
fn overlaps(left: Field, right: Field) -> bool {
    left.offset() == right.offset() && left.rep() == right.rep()
}

/// For an allocation that does not escape, its layout with all the fields that are ever written.
fn captive_layout(graph: &Graph, cell: Node) -> Option<Layout> {
    let Op::Allocate(layout) = graph[cell].op else {
        return None;
    };
    let mut layout = graph.tables[layout].clone();
    for user in graph
        .users(cell, Edge::Value)
        .filter(|&user| graph[user].rep() != Rep::State)
    {
        let field = field_of(graph, user).filter(|_| !graph[user].values()[1..].contains(&cell))?;
        if graph[user].op.class() == Class::Write
            && !layout.fields.iter().any(|&other| overlaps(field, other))
        {
            // Only code behind a guard that is bound to fail writes outside the cell.
            layout
                .fields
                .push(Some(field).filter(|field| field.offset() + field.size() <= layout.size)?);
        }
    }
    Some(layout)
}

/// The states that name one of `cells`, directly or not.
fn states_with(graph: &Graph, cells: &BTreeMap<Node, LayoutId>) -> FxHashSet<Node> {
    let (mut found, mut pending) = (
        FxHashSet::default(),
        cells.keys().copied().collect::<Vec<_>>(),
    );
    while let Some(node) = pending.pop() {
        pending.extend(
            graph
                .users(node, Edge::Value)
                .filter(|&user| graph[user].rep() == Rep::State && found.insert(user)),
        );
    }
    found
}

/// The fields that have been stored to, by cell and index in its layout.
type Stored = BTreeMap<(Node, usize), Node>;

struct Replacement<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    cells: BTreeMap<Node, LayoutId>,
    in_states: FxHashSet<Node>,
}

impl Replacement<'_> {
    fn run(mut self) {
        let (cfg, mut at_ends, mut loop_phis) = (self.cfg, Vec::<Stored>::new(), Vec::new());
        let mut stored_in_loops = self.stored_in_loops();
        for id in cfg.ids() {
            let forward = cfg[id]
                .predecessors
                .iter()
                .filter_map(|from| at_ends.get(from.index()));
            let mut stored = self.merge(id, &forward.collect::<Vec<_>>());
            for key in stored_in_loops.remove(&id).unwrap_or_default() {
                let entry = self.value(&stored, key);
                let phi = self.graph.add_phi(cfg[id].head, &[entry]);
                stored.insert(key, phi);
                loop_phis.push((phi, key, cfg[id].predecessors[1]));
            }
            for node in cfg.nodes(id) {
                if self.graph.cost.is_over() {
                    return;
                }
                self.visit(node, &mut stored);
            }
            self.graph
                .cost
                .add_bytes(stored.len() * BYTES_PER_STORED_FIELD);
            at_ends.push(stored);
        }
        for (phi, key, from) in loop_phis {
            let value = self.value(&at_ends[from.index()], key);
            self.graph.push_input(phi, Edge::Value, value);
        }
        self.cells.keys().for_each(|&cell| self.graph.unlink(cell));
    }

    /// The cell and the index of the field that `node` accesses. There is no index for one that is
    /// never written.
    fn accessed_by(&self, node: Node) -> Option<(Node, Option<usize>)> {
        let (field, cell) = (field_of(self.graph, node)?, self.graph[node].operand());
        let fields = &self.graph.tables[*self.cells.get(&cell)?].fields;
        Some((
            cell,
            fields.iter().position(|&other| overlaps(field, other)),
        ))
    }

    fn stored_in_loops(&self) -> FxHashMap<BlockId, Vec<(Node, usize)>> {
        let (cfg, mut loops) = (self.cfg, FxHashMap::<BlockId, Vec<_>>::default());
        let users = self
            .cells
            .keys()
            .flat_map(|&cell| self.graph.users(cell, Edge::Value));
        for store in users.filter(|&user| self.graph[user].op.class() == Class::Write) {
            let Some((cell, Some(index))) = self.accessed_by(store) else {
                continue;
            };
            for header in cfg
                .loops_around(cfg.home(store))
                .filter(|&header| !cfg.is_in_loop(cfg.home(cell), header))
            {
                let keys = loops.entry(header).or_default();
                keys.extend((!keys.contains(&(cell, index))).then_some((cell, index)));
            }
        }
        loops
    }

    fn merge(&mut self, block: BlockId, ways: &[&Stored]) -> Stored {
        if let [only] = ways {
            return (*only).clone();
        }
        let mut merged = Stored::new();
        for &key in ways.iter().flat_map(|stored| stored.keys()) {
            if self.cfg.dominates(self.cfg.home(key.0), block) && !merged.contains_key(&key) {
                let values: Nodes = ways.iter().map(|stored| self.value(stored, key)).collect();
                let is_same = values.iter().all(|&value| value == values[0]);
                merged.insert(
                    key,
                    if is_same {
                        values[0]
                    } else {
                        self.graph.add_phi(self.cfg[block].head, &values)
                    },
                );
            }
        }
        merged
    }

    fn value(&mut self, stored: &Stored, (cell, index): (Node, usize)) -> Node {
        let known = stored
            .get(&(cell, index))
            .or(self.graph[cell].values().get(index))
            .copied();
        known.unwrap_or_else(|| self.zero(self.graph.tables[self.cells[&cell]].fields[index].rep()))
    }

    fn zero(&mut self, rep: Rep) -> Node {
        match rep {
            Rep::Tagged => self.graph.constant(Value::HOLE),
            Rep::Word => self.graph.pure(Op::Address(0), &[]),
            _ => self.graph.int32(0),
        }
    }

    fn visit(&mut self, node: Node, stored: &mut Stored) {
        for index in 0..self.graph[node].inputs(Edge::State).len() {
            let state = self.virtualize(
                self.graph[node].inputs(Edge::State)[index],
                stored,
                &mut FxHashMap::default(),
            );
            self.graph.set_input(node, Edge::State, index, state);
        }
        let result = match (self.accessed_by(node), self.graph[node].op.class()) {
            (None, _) => return,
            (Some((cell, Some(index))), Class::Write) => {
                stored.insert(
                    (cell, index),
                    self.graph[node].values()[self.graph[node].values().len() - 1],
                );
                None
            }
            (Some((cell, Some(index))), _) => Some(self.value(stored, (cell, index))),
            (Some((_, None)), _) => Some(self.zero(self.graph[node].rep())),
        };
        self.graph.remove(node, result);
    }

    /// A state in which each cell stands as its fields are now. Value numbering keeps equal states
    /// shared.
    fn virtualize(
        &mut self,
        node: Node,
        stored: &Stored,
        done: &mut FxHashMap<Node, Node>,
    ) -> Node {
        let (op, values): (Op, Vec<Node>) = match (done.get(&node), self.cells.get(&node).copied())
        {
            (Some(&known), _) => return known,
            (_, Some(layout)) => {
                let values = (0..self.graph.tables[layout].fields.len())
                    .map(|index| self.value(stored, (node, index)));
                (
                    Op::VirtualCell(layout, node.index() as u32),
                    values.collect(),
                )
            }
            _ if self.in_states.contains(&node) => {
                let values = Vec::from(self.graph[node].values());
                (
                    self.graph[node].op,
                    values
                        .into_iter()
                        .map(|value| self.virtualize(value, stored, done))
                        .collect(),
                )
            }
            _ => return node,
        };
        let state = self.graph.pure(op, &values);
        done.insert(node, state);
        state
    }
}
