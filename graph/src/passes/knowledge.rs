//! What stays true once a guard or a branch has shown it.
//!
//! A value never changes, so a fact about one holds in every block that its test dominates. After
//! `Check(Is[string](x))`, a later `Is[number](x)` is false. A fact about a shape belongs to the
//! node that loaded the shape, and not to the object, whose shape can change.
//!
//! `eliminate` uses this to decide tests, and the lowering to shorten them.

use std::hash::Hash;

use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tiderace_runtime::tuning::passes::MAX_FACTS_SEARCHED;

use crate::cfg::{BlockId, Cfg};
use crate::ir::{Field, Graph, Node, Op, ShapesId, Type};

/// A map whose entries hold from where they were made. Blocks must be visited in reverse
/// post-order.
pub struct Dominated<K, V>(FxHashMap<K, SmallVec<[(BlockId, V); 1]>>);

impl<K, V> Default for Dominated<K, V> {
    fn default() -> Self {
        Dominated(FxHashMap::default())
    }
}

impl<K: Hash + Eq, V: Copy> Dominated<K, V> {
    pub fn insert(&mut self, block: BlockId, key: K, value: V) {
        self.0.entry(key).or_default().push((block, value));
    }

    /// The latest entry that holds in `block`.
    pub fn get(&self, cfg: &Cfg, block: BlockId, key: &K) -> Option<V> {
        let entries = self.0.get(key)?;
        let mut recent = entries.iter().rev().take(MAX_FACTS_SEARCHED);
        let &(_, value) = recent.find(|&&(from, _)| cfg.dominates(from, block))?;
        Some(value)
    }
}

#[derive(Default)]
pub struct Knowledge {
    conditions: Dominated<Node, bool>,
    types: Dominated<Node, Type>,
    /// By the node that loaded the shape.
    shapes: Dominated<Node, ShapesId>,
}

/// A place in a graph.
#[derive(Clone, Copy)]
pub struct Here<'a> {
    pub graph: &'a Graph,
    pub cfg: &'a Cfg,
    pub block: BlockId,
}

impl Knowledge {
    pub fn type_of(&self, here: Here<'_>, value: Node) -> Type {
        let narrowed = self.types.get(here.cfg, here.block, &value);
        narrowed.unwrap_or(here.graph[value].ty)
    }

    /// Records that `value` is in `ty` from here on.
    pub fn narrow(&mut self, here: Here<'_>, value: Node, ty: Type) {
        let narrowed = self.type_of(here, value) & ty;
        self.types.insert(here.block, value, narrowed);
    }

    /// Records the outcome of `condition`, and what follows from it.
    pub fn learn(&mut self, here: Here<'_>, condition: Node, holds: bool) {
        let graph = here.graph;
        let data = &graph[condition];
        self.conditions.insert(here.block, condition, holds);
        match (data.op, holds) {
            (Op::Not, _) => self.learn(here, data.operand(), !holds),
            (Op::Is(ty), true) => self.narrow(here, data.operand(), ty),
            (Op::Is(ty), false) => self.narrow(here, data.operand(), Type::ANY - ty),
            (Op::Truthy, true) => self.narrow(here, data.operand(), Type::VALUE - Type::NULLISH),
            (Op::IsShape(shapes), true) => {
                let shape = data.operand();
                self.shapes.insert(here.block, shape, shapes);
                if graph[shape].op == Op::Load(Field::Shape) {
                    self.narrow(here, graph[shape].operand(), graph.tables[shapes].ty);
                }
            }
            _ => {}
        }
    }

    /// The outcome of `condition`, if it is certain here.
    pub fn decide(&self, here: Here<'_>, condition: Node) -> Option<bool> {
        if let Some(holds) = self.conditions.get(here.cfg, here.block, &condition) {
            return Some(holds);
        }
        let data = &here.graph[condition];
        match data.op {
            Op::BoolConstant(holds) => Some(holds),
            Op::Not => self.decide(here, data.operand()).map(|holds| !holds),
            Op::Is(ty) => self.type_of(here, data.operand()).decides(ty),
            Op::Truthy if self.type_of(here, data.operand()).is(Type::OBJECT) => Some(true),
            Op::IsShape(asked) => self.decide_shape(here, data.operand(), asked),
            _ => None,
        }
    }

    fn decide_shape(&self, here: Here<'_>, shape: Node, asked: ShapesId) -> Option<bool> {
        let tables = &here.graph.tables;
        let possible = self.shapes.get(here.cfg, here.block, &shape)?;
        let possible = &tables[possible].ids;
        let is_asked = |id| tables[asked].ids.contains(id);
        if !possible.iter().any(is_asked) {
            return Some(false);
        }
        possible.iter().all(is_asked).then_some(true)
    }
}
