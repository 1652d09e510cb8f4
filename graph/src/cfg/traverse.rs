//! Lets petgraph's searches walk forward over the control nodes of a graph, and over blocks.

use petgraph::visit::{GraphBase, IntoNeighbors, VisitMap, Visitable};
use smallvec::SmallVec;

use super::{BlockId, Cfg};
use crate::ir::{Edge, Graph, Node};

impl Graph {
    /// The nodes that come next on the control chain.
    pub(super) fn control_successors(&self, node: Node) -> SmallVec<[Node; 2]> {
        let users = self.users(node, Edge::Control);
        users
            .filter(|&user| self[user].op.is_on_control_chain())
            .collect()
    }
}

impl Cfg {
    fn successors(&self, block: BlockId) -> SmallVec<[BlockId; 2]> {
        self[block].successors.clone()
    }

    fn block_count(&self) -> usize {
        self.blocks.len()
    }
}

/// The nodes or blocks that a traversal has seen.
pub struct Visited(Vec<bool>);

/// Takes a type, its dense ids, and its methods for their number and for the successors of one.
macro_rules! traversable {
    ($type:ty, $id:ty, $count:ident, $successors:ident) => {
        impl GraphBase for $type {
            type NodeId = $id;
            type EdgeId = ($id, $id);
        }

        impl IntoNeighbors for &$type {
            type Neighbors = smallvec::IntoIter<[$id; 2]>;

            fn neighbors(self, from: $id) -> Self::Neighbors {
                self.$successors(from).into_iter()
            }
        }

        impl Visitable for $type {
            type Map = Visited;

            fn visit_map(&self) -> Visited {
                Visited(vec![false; self.$count()])
            }

            fn reset_map(&self, map: &mut Visited) {
                *map = self.visit_map();
            }
        }

        impl VisitMap<$id> for Visited {
            fn visit(&mut self, id: $id) -> bool {
                !std::mem::replace(&mut self.0[id.index()], true)
            }

            fn is_visited(&self, id: &$id) -> bool {
                self.0[id.index()]
            }

            fn unvisit(&mut self, id: $id) -> bool {
                std::mem::take(&mut self.0[id.index()])
            }
        }
    };
}

traversable!(Cfg, BlockId, block_count, successors);
traversable!(Graph, Node, node_limit, control_successors);
