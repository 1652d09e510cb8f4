//! Finds the blocks of a graph.
//!
//! Each head on the control chain begins a block. The body of a block is the part of the effect
//! chain that runs under it. The builder makes only loops with one entry and one back edge, so a
//! loop is all that reaches its back edge without passing its header.

use petgraph::algo::dominators;
use petgraph::visit::{DfsPostOrder, Walker};

use super::{Block, BlockId, Cfg, Subtree};
use crate::ir::{Class, Edge, Graph, Node, Op};

impl Cfg {
    /// The graph must be pruned.
    pub fn new(graph: &Graph) -> Cfg {
        let mut cfg = Cfg {
            blocks: Vec::new(),
            homes: vec![None; graph.node_limit()],
        };
        cfg.find_blocks(graph);
        for block in cfg.ids() {
            cfg.connect(graph, block);
        }
        for block in cfg.ids() {
            cfg.fill(graph, block);
        }
        // A call that ends a block has its value only where it has not thrown.
        for block in cfg.ids() {
            let head = &graph[cfg[block].head];
            if head.op == Op::IfSuccess {
                cfg.set_home(head.control(), block);
            }
        }
        cfg.find_dominators();
        cfg.find_loops(graph);
        cfg
    }

    fn find_blocks(&mut self, graph: &Graph) {
        let post_order: Vec<Node> = DfsPostOrder::new(graph, Node::START).iter(graph).collect();
        for &node in post_order.iter().rev() {
            let block = if graph[node].op.class() == Class::Head {
                self.blocks.push(Block {
                    head: node,
                    ..Block::default()
                });
                BlockId(self.blocks.len() as u32 - 1)
            } else {
                self.home(graph[node].control())
            };
            self.set_home(node, block);
        }
    }

    /// Adds the edges into a block, and its parameters.
    fn connect(&mut self, graph: &Graph, block: BlockId) {
        let head = self[block].head;
        let is_merge = matches!(graph[head].op, Op::Merge | Op::Loop);
        for &control in graph[head].inputs(Edge::Control) {
            let from = self.home(control);
            self.blocks[block.index()].predecessors.push(from);
            self.blocks[from.index()].successors.push(block);
            if !is_merge {
                self.blocks[from.index()].end = Some(control);
            }
        }
        for user in graph.users(head, Edge::Control) {
            if matches!(graph[user].op, Op::Phi(_) | Op::Parameter(_)) {
                self.blocks[block.index()].parameters.push(user);
                self.set_home(user, block);
            }
        }
    }

    /// Walks the effect chain back from the end of a block.
    fn fill(&mut self, graph: &Graph, block: BlockId) {
        if self[block].successors.is_empty() {
            self.blocks[block.index()].end = Some(last_control(graph, self[block].head));
        }
        let mut body = Vec::new();
        let mut effect = self.last_effect(graph, block);
        while self.is_in_body(graph, effect, block) {
            self.set_home(effect, block);
            body.push(effect);
            effect = graph[effect].effect();
        }
        body.reverse();
        self.blocks[block.index()].body = body;
    }

    fn last_effect(&self, graph: &Graph, block: BlockId) -> Node {
        if let Some(end) = self[block].end {
            return graph[end].effect();
        }
        let next = &self[self[block].successors[0]];
        let effects = graph[graph.effect_phi(next.head)].inputs(Edge::Effect);
        effects[next.way_from(block)]
    }

    fn is_in_body(&self, graph: &Graph, effect: Node, block: BlockId) -> bool {
        let begins_chain = matches!(
            graph[effect].op.class(),
            Class::Head | Class::BlockParameter
        );
        !begins_chain && self.home(graph[effect].control()) == block
    }

    fn find_dominators(&mut self) {
        let tree = dominators::simple_fast(&*self, BlockId::ENTRY);
        let mut sizes = vec![1; self.blocks.len()];
        for block in self.ids().rev().filter(|&block| block != BlockId::ENTRY) {
            let dominator = tree
                .immediate_dominator(block)
                .expect("every block is reachable");
            self.blocks[block.index()].dominator = dominator;
            sizes[dominator.index()] += sizes[block.index()];
        }

        // Each block hands out consecutive ranges of numbers to its children.
        let mut next_number = vec![0; self.blocks.len()];
        for block in self.ids() {
            let dominator = self[block].dominator;
            let first = next_number[dominator.index()];
            let size = sizes[block.index()];
            next_number[dominator.index()] += size;
            next_number[block.index()] = first + 1;
            self.blocks[block.index()].subtree = Subtree { first, size };
        }
    }

    /// Inner loops come later in the order, and so overwrite the marks of those around them.
    fn find_loops(&mut self, graph: &Graph) {
        for header in self.ids() {
            if graph[self[header].head].op != Op::Loop {
                continue;
            }
            self.blocks[header.index()].loop_header = Some(header);
            let mut pending = vec![self[header].back_edge()];
            while let Some(id) = pending.pop() {
                let block = &mut self.blocks[id.index()];
                if block.loop_header != Some(header) {
                    block.loop_header = Some(header);
                    pending.extend(&block.predecessors);
                }
            }
        }
    }
}

/// The end of a control chain that does not branch.
fn last_control(graph: &Graph, head: Node) -> Node {
    let mut last = head;
    while let Some(&next) = graph.control_successors(last).first() {
        last = next;
    }
    last
}
