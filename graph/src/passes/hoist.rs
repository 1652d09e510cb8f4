//! Moves guards and loads out of loops, if they run on every turn and their values do not change.
//!
//! A guard that is moved may fail although the loop would have ended first. That counts against the
//! loop, which is then compiled without this. A load is moved only if every test that made it safe
//! has been moved before it.

use rustc_hash::{FxHashMap, FxHashSet};

use super::memory::{Location, Writes};
use crate::cfg::{BlockId, Cfg};
use crate::ir::*;
use crate::recurse;

pub(super) fn run(graph: &mut Graph) {
    let mut cfg = Cfg::new(graph);
    let writes = Writes::of_loops(graph, &cfg);
    let mut members: FxHashMap<BlockId, Vec<BlockId>> = FxHashMap::default();
    cfg.ids().for_each(|id| {
        cfg.loops_around(id)
            .for_each(|header| members.entry(header).or_default().push(id))
    });
    // Inner loops first, so that what leaves one may leave the next.
    for header in cfg.ids().rev().filter(|id| members.contains_key(id)) {
        let entry = graph[graph.effect_phi(cfg[header].head)].effect();
        if graph[entry].op == Op::LoopEntry(true) {
            let (invariants, untested, unshaped) = Default::default();
            let (cfg, writes) = (&mut cfg, &writes[&header]);
            let mut hoister = Hoister {
                graph,
                cfg,
                header,
                entry,
                writes,
                invariants,
                untested,
                unshaped,
            };
            members[&header]
                .iter()
                .for_each(|&block| hoister.visit(block));
        }
    }
    // Their states would keep values alive for nothing.
    let entries: Vec<Node> = graph
        .live_nodes()
        .filter(|&node| matches!(graph[node].op, Op::LoopEntry(_)))
        .collect();
    entries
        .into_iter()
        .for_each(|entry| graph.remove(entry, None));
}

struct Hoister<'a> {
    graph: &'a mut Graph,
    cfg: &'a mut Cfg,
    header: BlockId,
    entry: Node,
    writes: &'a Writes,
    invariants: FxHashMap<Node, bool>,
    /// The values that a test which stays in the loop is about.
    untested: FxHashSet<Node>,
    /// The objects whose shape only some paths test. Together they may have made a later check
    /// needless.
    unshaped: FxHashSet<Node>,
}

impl Hoister<'_> {
    fn visit(&mut self, block: BlockId) {
        let is_on_every_turn = self
            .cfg
            .dominates(block, self.cfg[self.header].predecessors[1]);
        let may_move = is_on_every_turn && self.cfg[block].loop_header == Some(self.header);
        for node in self.cfg.nodes(block).collect::<Vec<_>>() {
            let is_moved = may_move && self.is_movable(node);
            if is_moved {
                self.hoist(node, block);
            }
            if let Op::Check(_) | Op::Branch(_) = self.graph[node].op {
                self.note_test(self.graph[node].operand(), is_on_every_turn, is_moved);
            }
        }
    }

    fn note_test(&mut self, condition: Node, is_on_every_turn: bool, is_moved: bool) {
        let (graph, op) = (&*self.graph, self.graph[condition].op);
        let subjects = graph[condition]
            .values()
            .iter()
            .map(|&value| match graph[value].op {
                Op::Load(Field::Shape | Field::CellKind) => graph[value].operand(),
                _ => value,
            });
        match (op, is_on_every_turn, is_moved) {
            (Op::Not, ..) => self.note_test(graph[condition].operand(), is_on_every_turn, is_moved),
            (Op::IsShape(_), _, true) => {
                subjects.for_each(|object| _ = self.unshaped.remove(&object))
            }
            (Op::IsShape(_), false, _) => self.unshaped.extend(subjects),
            (_, true, false) => self.untested.extend(subjects),
            _ => {}
        }
    }

    fn is_movable(&mut self, node: Node) -> bool {
        let (op, values) = (
            self.graph[node].op,
            Nodes::from_slice(self.graph[node].values()),
        );
        let is_safe = match (op.class(), Location::accessed_by(self.graph, node)) {
            (Class::Guard, None) => op != Op::HasInChain,
            (Class::Read, Some(Location { cell, field, index })) => {
                let owner = match (field, self.graph[cell].op) {
                    (Field::Overflow(..), Op::Load(Field::Slots)) => self.graph[cell].operand(),
                    (Field::Overflow(..), _) => return false,
                    _ => cell,
                };
                !self.writes.includes(field)
                    && [owner]
                        .iter()
                        .chain(&index)
                        .all(|value| !self.untested.contains(value))
                    && (field == Field::Shape || !self.unshaped.contains(&owner))
            }
            _ => false,
        };
        is_safe && values.into_iter().all(|value| self.is_invariant(value))
    }

    fn is_invariant(&mut self, node: Node) -> bool {
        if self.graph[node].op.class() != Class::Pure {
            return self
                .cfg
                .home_of(node)
                .is_none_or(|home| !self.cfg.is_in_loop(home, self.header));
        }
        self.invariants.get(&node).copied().unwrap_or_else(|| {
            let values = Nodes::from_slice(self.graph[node].values());
            let is_invariant = recurse(|| values.into_iter().all(|value| self.is_invariant(value)));
            self.invariants.insert(node, is_invariant);
            is_invariant
        })
    }

    fn hoist(&mut self, node: Node, from: BlockId) {
        self.graph.unlink(node);
        self.graph.pin_before(node, self.entry);
        if self.graph[node].op.class() == Class::Guard {
            self.graph
                .set_inputs(node, Edge::State, &[self.graph[self.entry].state_before()]);
            self.graph[node].origin = self.graph[self.entry].origin;
        }
        let before = self.cfg.home(self.entry);
        self.cfg.set_home(node, before);
        self.cfg.blocks[from.index()]
            .body
            .retain(|&other| other != node);
        self.cfg.blocks[before.index()].body.push(node);
    }
}
