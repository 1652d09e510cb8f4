//! The blocks that the control edges make: their order, dominators and loops, and the pinned nodes
//! in each.

use std::ops::Index;

use petgraph::algo::dominators;
use petgraph::visit::{DfsPostOrder, GraphBase, IntoNeighbors, VisitMap, Visitable, Walker};
use smallvec::SmallVec;

use crate::ir::{Class, Edge, Graph, Node, Nodes, Op};

/// In reverse post-order, so a block comes after those that dominate it.
pub struct Cfg {
    pub blocks: Vec<Block>,
    /// For each node, the block in which its value is first there.
    homes: Vec<Option<BlockId>>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockId(pub u32);

#[derive(Default)]
pub struct Block {
    pub head: Node,
    /// The phis, or the parameters.
    pub parameters: Nodes,
    /// In the order in which they run. The scheduler adds the pure nodes.
    pub body: Vec<Node>,
    /// A node that ends a block, or a call with an `IfException`. Without one, the block goes on to
    /// its one successor.
    pub end: Option<Node>,
    /// In the order of the head's controls.
    pub predecessors: SmallVec<[BlockId; 2]>,
    pub successors: SmallVec<[BlockId; 2]>,
    /// The entry is its own.
    pub dominator: BlockId,
    /// The header of the innermost loop that it is in, which may be itself.
    pub loop_header: Option<BlockId>,
    /// Its number in a pre-order walk of the dominator tree, and how many blocks it dominates.
    subtree: (u32, u32),
}

impl BlockId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl Cfg {
    /// The graph must be pruned.
    pub fn new(graph: &Graph) -> Cfg {
        let mut cfg = Cfg {
            blocks: Vec::new(),
            homes: vec![None; graph.node_limit()],
        };
        let order: Vec<Node> = DfsPostOrder::new(graph, Node::START).iter(graph).collect();
        for &node in order.iter().rev() {
            let block = match graph[node].op.class() {
                Class::Head => {
                    cfg.blocks.push(Block {
                        head: node,
                        ..Block::default()
                    });
                    BlockId(cfg.blocks.len() as u32 - 1)
                }
                _ => cfg.home(graph[node].control()),
            };
            cfg.homes[node.index()] = Some(block);
        }
        cfg.ids().for_each(|id| cfg.connect(graph, id));
        cfg.ids().for_each(|id| cfg.fill(graph, id));
        for id in cfg
            .ids()
            .filter(|&id| graph[cfg[id].head].op == Op::IfSuccess)
            .collect::<Vec<_>>()
        {
            cfg.set_home(graph[cfg[id].head].control(), id);
        }
        cfg.find_dominators();
        cfg.find_loops(graph);
        cfg
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = BlockId> + use<> {
        (0..self.blocks.len() as u32).map(BlockId)
    }

    /// None for a node that floats, or that is newer than the blocks.
    pub fn home_of(&self, node: Node) -> Option<BlockId> {
        self.homes.get(node.index()).copied().flatten()
    }

    pub fn home(&self, node: Node) -> BlockId {
        self.home_of(node).expect("the node is pinned")
    }

    pub fn set_home(&mut self, node: Node, block: BlockId) {
        self.homes[node.index()] = Some(block);
    }

    pub fn dominates(&self, upper: BlockId, lower: BlockId) -> bool {
        self[lower].subtree.0.wrapping_sub(self[upper].subtree.0) < self[upper].subtree.1
    }

    /// The loop around the one that `header` begins.
    pub fn outer_loop(&self, header: BlockId) -> Option<BlockId> {
        self[self[header].dominator].loop_header
    }

    /// The headers of the loops that `block` is in, from the innermost out.
    pub fn loops_around(&self, block: BlockId) -> impl Iterator<Item = BlockId> + '_ {
        std::iter::successors(self[block].loop_header, |&header| self.outer_loop(header))
    }

    pub fn is_in_loop(&self, block: BlockId, header: BlockId) -> bool {
        self.loops_around(block).any(|other| other == header)
    }

    /// The body and then the end.
    pub fn nodes(&self, block: BlockId) -> impl DoubleEndedIterator<Item = Node> + '_ {
        self[block].body.iter().copied().chain(self[block].end)
    }

    /// The condition that has been decided on the way into `block`, and how.
    pub fn entry_condition(&self, graph: &Graph, block: BlockId) -> Option<(Node, bool)> {
        let head = &graph[self[block].head];
        matches!(head.op, Op::IfTrue | Op::IfFalse)
            .then(|| (graph[head.control()].operand(), head.op == Op::IfTrue))
    }

    fn connect(&mut self, graph: &Graph, id: BlockId) {
        let head = self[id].head;
        for &control in graph[head].inputs(Edge::Control) {
            let from = self.home(control);
            self.blocks[id.index()].predecessors.push(from);
            self.blocks[from.index()].successors.push(id);
            if !matches!(graph[head].op, Op::Merge | Op::Loop) {
                self.blocks[from.index()].end = Some(control);
            }
        }
        for user in graph.users(head, Edge::Control) {
            if matches!(graph[user].op, Op::Phi(_) | Op::Parameter(_)) {
                self.blocks[id.index()].parameters.push(user);
                self.set_home(user, id);
            }
        }
    }

    /// Walks the effect chain back from the block's end.
    fn fill(&mut self, graph: &Graph, id: BlockId) {
        if self[id].successors.is_empty() {
            let last =
                std::iter::successors(Some(self[id].head), |&node| graph.neighbors(node).next())
                    .last();
            self.blocks[id.index()].end = last;
        }
        let mut effect = self[id]
            .end
            .map(|end| graph[end].effect())
            .unwrap_or_else(|| {
                let next = &self[self[id].successors[0]];
                let way = next
                    .predecessors
                    .iter()
                    .position(|&from| from == id)
                    .expect("edges go both ways");
                graph[graph.effect_phi(next.head)].inputs(Edge::Effect)[way]
            });
        let mut body = Vec::new();
        while !matches!(
            graph[effect].op.class(),
            Class::Head | Class::BlockParameter
        ) && self.home(graph[effect].control()) == id
        {
            self.set_home(effect, id);
            body.push(effect);
            effect = graph[effect].effect();
        }
        body.reverse();
        self.blocks[id.index()].body = body;
    }

    fn find_dominators(&mut self) {
        let found = dominators::simple_fast(&*self, BlockId(0));
        let mut sizes = vec![1; self.blocks.len()];
        for id in self.ids().skip(1).collect::<Vec<_>>().into_iter().rev() {
            let dominator = found
                .immediate_dominator(id)
                .expect("every block is reachable");
            self.blocks[id.index()].dominator = dominator;
            sizes[dominator.index()] += sizes[id.index()];
        }
        let mut next_number = vec![0; self.blocks.len()];
        for id in self.ids() {
            let dominator = self[id].dominator.index();
            let number = next_number[dominator];
            next_number[dominator] += sizes[id.index()];
            next_number[id.index()] = number + 1;
            self.blocks[id.index()].subtree = (number, sizes[id.index()]);
        }
    }

    /// Inner loops come later in the order, and so overwrite the marks of those around them.
    fn find_loops(&mut self, graph: &Graph) {
        for header in self
            .ids()
            .filter(|&id| graph[self[id].head].op == Op::Loop)
            .collect::<Vec<_>>()
        {
            self.blocks[header.index()].loop_header = Some(header);
            let mut pending = vec![self[header].predecessors[1]];
            while let Some(id) = pending.pop() {
                if self.blocks[id.index()].loop_header.replace(header) != Some(header) {
                    pending.extend(&self[id].predecessors);
                }
            }
        }
    }
}

impl Index<BlockId> for Cfg {
    type Output = Block;

    fn index(&self, id: BlockId) -> &Block {
        &self.blocks[id.index()]
    }
}

impl Graph {
    pub fn effect_phi(&self, merge: Node) -> Node {
        self.projection(merge, Op::EffectPhi)
            .expect("every merge has one")
    }
}

/// The nodes or blocks that a traversal has seen.
pub struct Visited(Vec<bool>);

/// Lets petgraph walk forward over a type whose ids are dense.
macro_rules! traversable {
    ($type:ty, $id:ty, |$this:ident, $from:ident| $count:expr, $next:expr) => {
        impl GraphBase for $type {
            type NodeId = $id;
            type EdgeId = ($id, $id);
        }

        impl IntoNeighbors for &$type {
            type Neighbors = smallvec::IntoIter<[$id; 2]>;

            fn neighbors(self, $from: $id) -> Self::Neighbors {
                let $this = self;
                let next: SmallVec<[$id; 2]> = $next;
                next.into_iter()
            }
        }

        impl Visitable for $type {
            type Map = Visited;

            fn visit_map(&self) -> Visited {
                let $this = self;
                Visited(vec![false; $count])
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

traversable!(
    Cfg,
    BlockId,
    |cfg, from| cfg.blocks.len(),
    cfg[from].successors.clone()
);
traversable!(Graph, Node, |graph, from| graph.node_limit(), {
    graph
        .users(from, Edge::Control)
        .filter(|&user| graph[user].op.is_on_control_chain())
        .collect()
});
