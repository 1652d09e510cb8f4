//! Removes loads, guards and branches whose outcome is known, and folds what that makes foldable.
//!
//! ```text
//! p.x = 1; return p.x
//!
//! n1 = Load[Shape](p)                      n1 = Load[Shape](p)
//! n2 = Check(IsShape[{x}](n1))             n2 = Check(IsShape[{x}](n1))
//! n3 = Store[.x](p, 1)                     n3 = Store[.x](p, 1)
//! n4 = Load[Shape](p)               =>     n7 = Return(1)
//! n5 = Check(IsShape[{x}](n4))
//! n6 = Load[.x](p)
//! n7 = Return(n6)
//! ```
//!
//! It is one sweep over the blocks in reverse post-order, so all that reaches a node, except over a
//! back edge, is final when the node is visited. The sweep carries three kinds of fact:
//!
//! - [`Knowledge`]: the conditions that a guard or a branch has decided. They hold wherever that
//!   place dominates.
//! - The results of guards and loads that no store can change. They hold in the same places.
//! - [`Memory`]: what mutable fields hold. A store forgets the fields that it may alias, a merge
//!   keeps what all its paths agree on, and a loop header forgets all that the loop may write.
//!
//! It relies on the [effects](crate::ir::effects) that each operator declares. A branch that is
//! decided gets a constant condition, and `prune` then removes the dead arm.

use super::knowledge::{Dominated, Here, Knowledge};
use super::memory::{Change, Fact, Location, LoopWrites, Memory};
use crate::cfg::{BlockId, Cfg};
use crate::ir::{Class, Edge, Field, Graph, LayoutId, Node, Nodes, Op, Rep, Simplified, Type};
use crate::recurse;

pub(super) fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let loop_writes = LoopWrites::of_loops(graph, &cfg);
    let mut sweep = Sweep::new(graph, &cfg);

    // The memory at the end of each block, or None if the block turns out not to be reached.
    let mut memories: Vec<Option<Memory>> = Vec::with_capacity(cfg.blocks.len());
    for block in cfg.ids() {
        sweep.block = block;
        sweep.unseen_shape_store = None;
        if !sweep.enter_block(&memories) {
            memories.push(None);
            continue;
        }
        if let Some(writes) = loop_writes.get(&block) {
            sweep
                .memory
                .forget(|fact| writes.includes(fact.location.field));
        }
        for node in cfg.nodes(block) {
            sweep.visit(node);
        }
        memories.push(Some(std::mem::take(&mut sweep.memory)));
    }

    // Only now are the values on the back edges final.
    for header in cfg.ids().filter(|block| loop_writes.contains_key(block)) {
        for &phi in &cfg[header].parameters {
            sweep.refold_inputs(phi);
        }
    }
}

struct Sweep<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    block: BlockId,
    /// For each pure node. One that the sweep has made is already folded, and has no entry.
    is_refolded: Vec<bool>,
    /// For each pinned node, how many were visited before it.
    visit_order: Vec<u32>,
    visits: u32,
    knowledge: Knowledge,
    /// The guards and loads whose result depends on their values alone.
    results: Dominated<(Op, Nodes), Node>,
    memory: Memory,
    /// The last store of a shape in this block, if only stores of other fields have followed it.
    unseen_shape_store: Option<Node>,
}

impl<'a> Sweep<'a> {
    fn new(graph: &'a mut Graph, cfg: &'a Cfg) -> Sweep<'a> {
        Sweep {
            is_refolded: vec![false; graph.node_limit()],
            visit_order: vec![u32::MAX; graph.node_limit()],
            visits: 0,
            graph,
            cfg,
            block: BlockId::ENTRY,
            knowledge: Knowledge::default(),
            results: Dominated::default(),
            memory: Memory::default(),
            unseen_shape_store: None,
        }
    }

    /// Merges the facts of the predecessors. Returns whether the block is reached.
    fn enter_block(&mut self, memories: &[Option<Memory>]) -> bool {
        let block = &self.cfg[self.block];
        let mut reached_ways = Vec::new();
        for (way, from) in block.predecessors.iter().enumerate() {
            // A back edge has no entry yet.
            let Some(Some(memory)) = memories.get(from.index()) else {
                continue;
            };
            if reached_ways.is_empty() {
                self.memory = memory.clone();
            } else {
                self.memory.intersect(memory);
            }
            reached_ways.push(way);
        }
        for &parameter in &block.parameters {
            self.note_visit(parameter);
            if self.graph[block.head].op == Op::Merge && !reached_ways.is_empty() {
                self.narrow_phi(parameter, &reached_ways);
            }
        }
        if reached_ways.is_empty() {
            return self.block == BlockId::ENTRY;
        }

        let Some((condition, holds)) = self.cfg.entry_condition(self.graph, self.block) else {
            return true;
        };
        self.learn(condition, holds);
        self.graph.as_bool(condition) != Some(!holds)
    }

    /// Gives a phi the type of the values that can reach it, or replaces it if they are all one.
    fn narrow_phi(&mut self, phi: Node, reached_ways: &[usize]) {
        for &way in reached_ways {
            self.refold(self.graph[phi].values()[way]);
        }
        let values: Nodes = reached_ways
            .iter()
            .map(|&way| self.graph[phi].values()[way])
            .collect();
        self.graph[phi].ty = self.graph.union_of_types(&values);
        if let Some(only) = super::only_value(values) {
            self.graph.replace(phi, Edge::Value, only);
        }
    }

    fn visit(&mut self, node: Node) {
        self.note_visit(node);
        self.refold_inputs(node);
        self.graph.origin = self.graph[node].origin;
        if let Op::Check(_) | Op::Branch(_) = self.graph[node].op {
            self.decide_condition(node);
        }

        let values = Nodes::from_slice(self.graph[node].values());
        match self.graph.simplify(self.graph[node].op, &values) {
            Some(Simplified::Gone(value)) => return self.graph.remove(node, value),
            Some(Simplified::Guard(op, value)) => {
                self.graph[node].op = op;
                self.graph.set_inputs(node, Edge::Value, &[value]);
            }
            None => {}
        }

        match self.earlier_result(node) {
            Some(earlier) => self.graph.remove(node, Some(earlier)),
            None => {
                self.drop_overwritten_shape(node);
                self.note_effects(node);
            }
        }
    }

    /// A constructor gives its object one shape after another, and often nothing sees any but the last.
    fn drop_overwritten_shape(&mut self, node: Node) {
        match self.graph[node].op {
            Op::Store(Field::Shape) => {
                if let Some(earlier) = self.unseen_shape_store.replace(node)
                    && self.graph[earlier].operand() == self.graph[node].operand()
                {
                    self.graph.remove(earlier, None);
                }
            }
            Op::Store(_) => {}
            _ => self.unseen_shape_store = None,
        }
    }

    fn note_visit(&mut self, node: Node) {
        self.visits += 1;
        self.visit_order[node.index()] = self.visits;
    }

    /// Folds a pure node again, now that all that it is made from is final.
    fn refold(&mut self, node: Node) {
        if self.graph[node].op.class() != Class::Pure {
            return;
        }
        match self.is_refolded.get_mut(node.index()) {
            Some(is_refolded @ false) => *is_refolded = true,
            Some(true) | None => return,
        }
        recurse(|| self.refold_inputs(node));
        if self.graph[node].rep() == Rep::State {
            return self.untag_values(node);
        }
        let simpler = self.graph.renumber(node);
        if simpler != node {
            self.graph.replace(node, Edge::Value, simpler);
            self.refold(simpler);
        }
    }

    fn refold_inputs(&mut self, node: Node) {
        for edge in [Edge::Value, Edge::State] {
            for index in 0..self.graph[node].inputs(edge).len() {
                self.refold(self.graph[node].inputs(edge)[index]);
            }
        }
    }

    /// The deoptimizer boxes what it finds in a state, so compiled code need not.
    fn untag_values(&mut self, state: Node) {
        for index in 0..self.graph[state].values().len() {
            let raw = self.graph.untagged(self.graph[state].values()[index]);
            self.graph.set_input(state, Edge::Value, index, raw);
        }
    }

    fn decide_condition(&mut self, test: Node) {
        let here = Here {
            graph: self.graph,
            cfg: self.cfg,
            block: self.block,
        };
        if let Some(holds) = self.knowledge.decide(here, self.graph[test].operand()) {
            let answer = self.graph.boolean(holds);
            self.graph.set_inputs(test, Edge::Value, &[answer]);
        }
    }

    fn learn(&mut self, condition: Node, holds: bool) {
        let here = Here {
            graph: self.graph,
            cfg: self.cfg,
            block: self.block,
        };
        self.knowledge.learn(here, condition, holds);
        if holds {
            self.learn_exact_shape(condition);
        }
    }

    /// Records a shape that has been checked as a constant. Two paths that have each loaded and
    /// checked it then agree, and the fact survives their merge.
    fn learn_exact_shape(&mut self, condition: Node) {
        let Op::IsShape(shapes) = self.graph[condition].op else {
            return;
        };
        let &[shape] = &self.graph.tables[shapes].ids[..] else {
            return;
        };
        let load = self.graph[condition].operand();
        if self.graph[load].op != Op::Load(Field::Shape) {
            return;
        }
        let location = Location::of(self.graph[load].operand(), Field::Shape);
        let is_still_current = self.memory.get(location) == Some(load);
        if is_still_current {
            let constant = self.graph.pure(Op::ShapeConstant(shape), &[]);
            self.memory.set(location, constant);
        }
    }

    /// A node that has already given what `node` would.
    fn earlier_result(&mut self, node: Node) -> Option<Node> {
        let op = self.graph[node].op;
        let effects = op.effects();
        if !effects.motion.may_merge() {
            return None;
        }
        if !effects.is_independent_of_stores() {
            return self.memory.get(Location::read_by(self.graph, node)?);
        }

        let values = self.graph[node].values();
        let result_of = |op| {
            self.results
                .get(self.cfg, self.block, &(op, Nodes::from_slice(values)))
        };
        if let Some(earlier) = result_of(op) {
            return Some(earlier);
        }
        // A value that has passed as an int32 needs no weaker check.
        match op {
            Op::CheckedTruncate(_) => result_of(Op::CheckedToInt32),
            Op::CheckedToFloat64(_) => {
                let int = result_of(Op::CheckedToInt32)?;
                Some(self.graph.pure(Op::Int32ToFloat64, &[int]))
            }
            _ => None,
        }
    }

    /// Brings the facts up to date with a node that stays.
    fn note_effects(&mut self, node: Node) {
        match Change::made_by(self.graph, node) {
            Change::Nothing => {}
            Change::Store(location, value) => self.note_store(location, value),
            Change::Fields(fields) => {
                self.memory
                    .forget(|fact| fields.contains(&fact.location.field));
            }
            Change::Everything => self.memory = Memory::default(),
        }
        match self.graph[node].op {
            Op::Check(_) => self.learn(self.graph[node].operand(), true),
            Op::Allocate(layout) => self.note_initial_values(node, layout),
            Op::CheckedToInt32 | Op::CheckedToFloat64(_) | Op::CheckedDecodeDouble(_) => {
                self.note_no_hole(self.graph[node].operand());
                self.note_result(node);
            }
            _ => self.note_result(node),
        }
    }

    /// It says no more than that, since a double element may be a whole number.
    fn note_no_hole(&mut self, value: Node) {
        let here = Here {
            graph: self.graph,
            cfg: self.cfg,
            block: self.block,
        };
        if self.graph[value].ty.may_be(Type::HOLE) {
            self.knowledge.narrow(here, value, Type::VALUE);
        }
    }

    fn note_result(&mut self, node: Node) {
        let data = &self.graph[node];
        let effects = data.op.effects();
        if !effects.motion.may_merge() {
            return;
        }
        if effects.is_independent_of_stores() {
            let key = (data.op, Nodes::from_slice(data.values()));
            self.results.insert(self.block, key, node);
        } else if let Some(location) = Location::read_by(self.graph, node) {
            self.memory.set(location, node);
        }
    }

    fn note_initial_values(&mut self, cell: Node, layout: LayoutId) {
        let fields = &self.graph.tables[layout].fields;
        for (&field, &value) in fields.iter().zip(self.graph[cell].values()) {
            // `simplify` finds the immutable ones, and no `Load` names these two.
            let is_never_loaded = matches!(field, Field::Element(_) | Field::Flags);
            if !field.is_immutable() && !is_never_loaded {
                self.memory.set(Location::of(cell, field), value);
            }
        }
    }

    fn note_store(&mut self, written: Location, value: Node) {
        let aliasing = Aliasing {
            graph: self.graph,
            visit_order: &self.visit_order,
        };
        let old_value = self.memory.get(written);
        self.memory
            .forget(|fact| aliasing.may_overwrite(written, old_value, fact));
        self.memory.set(written, value);
    }
}

/// Decides whether two locations may be the same memory.
struct Aliasing<'a> {
    graph: &'a Graph,
    visit_order: &'a [u32],
}

impl Aliasing<'_> {
    /// Whether a store to `written`, which held `old_value` if that is known, may end `fact`.
    fn may_overwrite(&self, written: Location, old_value: Option<Node>, fact: Fact) -> bool {
        let known = fact.location;
        if known.field != written.field || self.are_different_cells(written.cell, known.cell) {
            return false;
        }

        let index_of = |location: Location| self.graph.as_int32(location.index?);
        if differ(index_of(written), index_of(known)) {
            return false;
        }

        // Two objects that have different shapes are not the same object.
        let old_shape = old_value.and_then(|value| self.graph.as_shape(value));
        !differ(old_shape, self.graph.as_shape(fact.value))
    }

    fn are_different_cells(&self, left: Node, right: Node) -> bool {
        left != right
            && (self.graph.are_distinct(left, right)
                || self.is_allocated_after(left, right)
                || self.is_allocated_after(right, left))
    }

    /// Whatever was there before an allocation is another cell.
    fn is_allocated_after(&self, cell: Node, other: Node) -> bool {
        if !matches!(self.graph[cell].op, Op::Allocate(_)) {
            return false;
        }
        let allocated = self.visit_order[cell.index()];
        self.visit_order
            .get(other.index())
            .is_some_and(|&visited| visited < allocated)
    }
}

/// Whether both are known, and are not equal.
fn differ<T: PartialEq>(left: Option<T>, right: Option<T>) -> bool {
    left.is_some() && right.is_some() && left != right
}
