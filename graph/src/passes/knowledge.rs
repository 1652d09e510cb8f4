//! What stays true once a guard or a branch has shown it: it holds in every block that the place
//! dominates.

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
        let mut recent = self.0.get(key)?.iter().rev().take(MAX_FACTS_SEARCHED);
        recent
            .find(|&&(from, _)| cfg.dominates(from, block))
            .map(|&(_, value)| value)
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
        self.types
            .get(here.cfg, here.block, &value)
            .unwrap_or(here.graph[value].ty)
    }

    pub fn narrow(&mut self, here: Here<'_>, value: Node, ty: Type) {
        self.types
            .insert(here.block, value, self.type_of(here, value) & ty);
    }

    pub fn learn(&mut self, here: Here<'_>, condition: Node, holds: bool) {
        let (graph, data) = (here.graph, &here.graph[condition]);
        self.conditions.insert(here.block, condition, holds);
        match (data.op, holds) {
            (Op::Not, _) => self.learn(here, data.operand(), !holds),
            (Op::Is(ty), _) => self.narrow(
                here,
                data.operand(),
                if holds { ty } else { Type::ANY - ty },
            ),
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

    pub fn decide(&self, here: Here<'_>, condition: Node) -> Option<bool> {
        let (graph, data) = (here.graph, &here.graph[condition]);
        self.conditions
            .get(here.cfg, here.block, &condition)
            .or_else(|| match data.op {
                Op::BoolConstant(holds) => Some(holds),
                Op::Not => self.decide(here, data.operand()).map(|holds| !holds),
                Op::Is(ty) => self.type_of(here, data.operand()).decides(ty),
                Op::Truthy => self
                    .type_of(here, data.operand())
                    .is(Type::OBJECT)
                    .then_some(true),
                Op::IsShape(asked) => {
                    let possible =
                        &graph.tables[self.shapes.get(here.cfg, here.block, &data.operand())?].ids;
                    let matching = possible
                        .iter()
                        .filter(|shape| graph.tables[asked].ids.contains(shape))
                        .count();
                    (matching == 0 || matching == possible.len()).then_some(matching > 0)
                }
                _ => None,
            })
    }
}
