//! One sweep forward that folds nodes again, and removes loads, guards and branches whose outcome
//! is known.

use super::knowledge::{Dominated, Here, Knowledge};
use super::memory::{ANY_ELEMENT, Location, Memory, Writes};
use crate::cfg::{BlockId, Cfg};
use crate::ir::*;
use crate::recurse;

pub(super) fn run(graph: &mut Graph) {
    let cfg = Cfg::new(graph);
    let writes = Writes::of_loops(graph, &cfg);
    let mut sweep = Sweep {
        is_refreshed: vec![false; graph.node_limit()],
        times: vec![u32::MAX; graph.node_limit()],
        graph,
        cfg: &cfg,
        block: BlockId(0),
        now: 0,
        knowledge: Knowledge::default(),
        results: Dominated::default(),
        memory: Memory::default(),
    };
    // None for a block that turns out not to be reached.
    let mut memories: Vec<Option<Memory>> = Vec::with_capacity(cfg.blocks.len());
    for id in cfg.ids() {
        sweep.block = id;
        let is_reached = sweep.enter_block(&memories);
        if is_reached {
            writes
                .get(&id)
                .into_iter()
                .for_each(|writes| sweep.memory.forget(|it, _| writes.includes(it.field)));
            cfg.nodes(id).for_each(|node| sweep.visit(node));
        }
        memories.push(is_reached.then(|| std::mem::take(&mut sweep.memory)));
    }
    for header in cfg.ids().filter(|id| writes.contains_key(id)) {
        cfg[header]
            .parameters
            .iter()
            .for_each(|&phi| sweep.refresh_inputs(phi));
    }
}

struct Sweep<'a> {
    graph: &'a mut Graph,
    cfg: &'a Cfg,
    block: BlockId,
    is_refreshed: Vec<bool>,
    /// When each pinned node was visited.
    times: Vec<u32>,
    now: u32,
    knowledge: Knowledge,
    /// The guards and loads whose result depends on their values alone.
    results: Dominated<(Op, Nodes), Node>,
    memory: Memory,
}

impl Sweep<'_> {
    /// Whether the block is reached.
    fn enter_block(&mut self, memories: &[Option<Memory>]) -> bool {
        let block = &self.cfg[self.block];
        let ways = block.predecessors.iter().enumerate();
        let ways: Vec<_> = ways
            .filter_map(|(way, from)| Some((way, memories.get(from.index())?.as_ref()?)))
            .collect();
        let Some(((_, first), others)) = ways.split_first() else {
            block
                .parameters
                .iter()
                .for_each(|&parameter| self.stamp(parameter));
            return self.block.0 == 0;
        };
        self.memory = (*first).clone();
        others
            .iter()
            .for_each(|(_, other)| self.memory.intersect(other));
        for &phi in &block.parameters {
            self.stamp(phi);
            if self.graph[block.head].op == Op::Merge {
                self.join(phi, ways.iter().map(|&(way, _)| way));
            }
        }
        let Some((condition, holds)) = self.cfg.entry_condition(self.graph, self.block) else {
            return true;
        };
        self.learn(condition, holds);
        self.graph.as_bool(condition) != Some(!holds)
    }

    fn join(&mut self, phi: Node, ways: impl Iterator<Item = usize> + Clone) {
        ways.clone()
            .for_each(|way| self.refresh(self.graph[phi].values()[way]));
        let values: Nodes = ways.map(|way| self.graph[phi].values()[way]).collect();
        self.graph[phi].ty = values
            .iter()
            .fold(Type::NONE, |ty, &value| ty | self.graph[value].ty);
        if values.iter().all(|&value| value == values[0]) {
            self.graph.replace(phi, Edge::Value, values[0]);
        }
    }

    fn stamp(&mut self, node: Node) {
        self.now += 1;
        self.times[node.index()] = self.now;
    }

    /// Folds a pure node again, now that all that it is made from is final.
    fn refresh(&mut self, node: Node) {
        let is_stale = |flag: &mut bool| !std::mem::replace(flag, true);
        if self.graph[node].op.class() != Class::Pure
            || !self
                .is_refreshed
                .get_mut(node.index())
                .is_some_and(is_stale)
        {
            return;
        }
        recurse(|| self.refresh_inputs(node));
        if self.graph[node].rep() == Rep::State {
            for index in 0..self.graph[node].values().len() {
                self.graph.set_input(
                    node,
                    Edge::Value,
                    index,
                    self.graph.untagged(self.graph[node].values()[index]),
                );
            }
            return;
        }
        let simpler = self.graph.renumber(node);
        if simpler != node {
            self.graph.replace(node, Edge::Value, simpler);
            self.refresh(simpler);
        }
    }

    fn refresh_inputs(&mut self, node: Node) {
        for edge in [Edge::Value, Edge::State] {
            (0..self.graph[node].inputs(edge).len())
                .for_each(|index| self.refresh(self.graph[node].inputs(edge)[index]));
        }
    }

    fn here(&self) -> Here<'_> {
        Here {
            graph: self.graph,
            cfg: self.cfg,
            block: self.block,
        }
    }

    fn learn(&mut self, condition: Node, holds: bool) {
        self.knowledge.learn(
            Here {
                graph: self.graph,
                cfg: self.cfg,
                block: self.block,
            },
            condition,
            holds,
        );
        // As a constant, the shape is the same fact on every path that has checked it.
        if let (Op::IsShape(shapes), true) = (self.graph[condition].op, holds)
            && let (&[shape], loaded) = (
                &self.graph.tables[shapes].ids[..],
                self.graph[condition].operand(),
            )
            && self.graph[loaded].op == Op::Load(Field::Shape)
            && let location = Location::of(self.graph[loaded].operand(), Field::Shape)
            && self.memory.get(location) == Some(loaded)
        {
            self.memory
                .set(location, self.graph.pure(Op::ShapeConstant(shape), &[]));
        }
    }

    fn visit(&mut self, node: Node) {
        self.stamp(node);
        self.refresh_inputs(node);
        self.graph.origin = self.graph[node].origin;
        if let Op::Check(_) | Op::Branch(_) = self.graph[node].op
            && let Some(holds) = self
                .knowledge
                .decide(self.here(), self.graph[node].operand())
        {
            let answer = self.graph.boolean(holds);
            self.graph.set_inputs(node, Edge::Value, &[answer]);
        }
        match self.graph.simplify(
            self.graph[node].op,
            &Nodes::from_slice(self.graph[node].values()),
        ) {
            Some(Simplified::Gone(value)) => return self.graph.remove(node, value),
            Some(Simplified::Guard(op, value)) => {
                self.graph[node].op = op;
                self.graph.set_inputs(node, Edge::Value, &[value]);
            }
            None => {}
        }
        match self.earlier_result(node) {
            Some(earlier) => self.graph.remove(node, Some(earlier)),
            None => self.note_effects(node),
        }
    }

    fn is_repeatable(op: Op) -> bool {
        match op {
            Op::Load(field) => field.is_immutable(),
            Op::Check(_) | Op::HasInChain | Op::ReserveElement => false,
            _ => op == Op::CodeUnitAt || op.class() == Class::Guard,
        }
    }

    fn earlier_result(&mut self, node: Node) -> Option<Node> {
        let (op, values) = (
            self.graph[node].op,
            Nodes::from_slice(self.graph[node].values()),
        );
        if !Self::is_repeatable(op) {
            return self.memory.get(
                Location::accessed_by(self.graph, node).filter(|_| op.class() == Class::Read)?,
            );
        }
        let result_of = |op| {
            self.results
                .get(self.cfg, self.block, &(op, values.clone()))
        };
        match (result_of(op), op) {
            (None, Op::CheckedTruncate(_)) => result_of(Op::CheckedToInt32),
            (None, Op::CheckedToFloat64(_)) => {
                result_of(Op::CheckedToInt32).map(|int| self.graph.pure(Op::Int32ToFloat64, &[int]))
            }
            (earlier, _) => earlier,
        }
    }

    fn note_effects(&mut self, node: Node) {
        let (op, values) = (
            self.graph[node].op,
            Nodes::from_slice(self.graph[node].values()),
        );
        match (op, Location::accessed_by(self.graph, node)) {
            _ if op.runs_javascript() => self.memory = Memory::default(),
            _ if Self::is_repeatable(op) => self.results.insert(self.block, (op, values), node),
            (Op::Check(_), _) => self.learn(values[0], true),
            (Op::StoreAnyElement, _) => self
                .memory
                .forget(|it, _| [ANY_ELEMENT, Field::ElementKind].contains(&it.field)),
            (Op::Allocate(layout), _) => {
                for (&field, value) in self.graph.tables[layout].fields.iter().zip(values) {
                    if !field.is_immutable() && !matches!(field, Field::Element(_) | Field::Flags) {
                        self.memory.set(Location::of(node, field), value);
                    }
                }
            }
            (_, Some(location)) if op.class() == Class::Read => self.memory.set(location, node),
            (_, Some(location)) if op.class() == Class::Write => {
                self.write(location, values[values.len() - 1])
            }
            (_, Some(location)) => self.write(location, node),
            (_, None) => {}
        }
    }

    fn write(&mut self, written: Location, value: Node) {
        let (graph, times) = (&*self.graph, &self.times);
        // Whatever was there before an allocation is another cell.
        let is_newer = |cell: Node, other: Node| {
            matches!(graph[cell].op, Op::Allocate(_))
                && times
                    .get(other.index())
                    .is_some_and(|&it| it < times[cell.index()])
        };
        let as_shape = |node: Node| {
            if let Op::ShapeConstant(shape) = graph[node].op {
                Some(shape)
            } else {
                None
            }
        };
        let old_shape = self.memory.get(written).and_then(as_shape);
        self.memory.forget(|known, held| {
            let (cell, other) = (written.cell, known.cell);
            let index_of = |location: Location| graph.as_int32(location.index?);
            known.field == written.field
                && (cell == other
                    || !(graph.are_distinct(cell, other)
                        || is_newer(cell, other)
                        || is_newer(other, cell)))
                && index_of(known)
                    .zip(index_of(written))
                    .is_none_or(|(left, right)| left == right)
                && old_shape
                    .zip(as_shape(held))
                    .is_none_or(|(left, right)| left == right)
        });
        self.memory.set(written, value);
    }
}
