//! Global code motion, after Click: gives each pure node a block, and a place in it.
//!
//! ```text
//! n1 = Int32[Multiply](a, b)     floats           n1 = Int32[Multiply](a, b)
//! n2 = Int32[Add](n1, i)         floats           Loop
//! Loop                                     =>       i = Phi(…)
//!   i = Phi(…)                                      IfTrue
//!   IfTrue                                            n2 = Int32[Add](n1, i)
//!     Store(o, n2)                                    Store(o, n2)
//! ```
//!
//! A node can go no earlier than its inputs, and no later than the common dominator of its uses. It
//! goes to the latest such block, so that it runs only on the paths that need it, and from there
//! out of each loop that its inputs allow. Within a block it comes just before its first use.
//!
//! Pinned nodes stay where they are. The graph must be pruned, so that every node has a use.

use crate::cfg::{BlockId, Cfg};
use crate::ir::{Class, Edge, Graph, Node, Op, Rep};
use crate::recurse;

/// The blocks with every node in its place. Constants have none: they are made where they are used.
pub fn schedule(graph: &Graph) -> Cfg {
    let mut cfg = Cfg::new(graph);
    let mut scheduler = Scheduler {
        graph,
        earliest: vec![None; graph.node_limit()],
        floating: Vec::new(),
        is_placed: vec![false; graph.node_limit()],
    };

    for block in cfg.ids() {
        for node in cfg.parameters_and_nodes(block) {
            for input in values_and_states(graph, node) {
                scheduler.find_earliest(&cfg, input);
            }
        }
    }

    // Users first, since a node's block follows from theirs.
    let mut floating_in = vec![Vec::new(); cfg.blocks.len()];
    for &node in scheduler.floating.iter().rev() {
        let block = scheduler.choose_block(&cfg, node);
        cfg.set_home(node, block);
        floating_in[block.index()].push(node);
    }

    // What no pinned node of a block needs is for its end or for later blocks, and comes last.
    for block in cfg.ids() {
        let mut body = Vec::new();
        let floating = floating_in[block.index()].iter().rev();
        for &node in cfg[block].body.iter().chain(floating) {
            scheduler.place(&cfg, block, node, &mut body);
        }
        cfg.blocks[block.index()].body = body;
    }
    cfg
}

/// For each value the nodes between it and its last use, added up.
///
/// A phi's inputs count as live up to the phi, since the allocator joins them into one range. Back
/// edges are left out.
pub fn live_range_length(graph: &Graph, schedule: &Cfg) -> usize {
    // Where each value was last defined or used.
    let mut live_until: Vec<Option<u32>> = vec![None; graph.node_limit()];
    let mut now = 0;
    let mut total = 0;
    for block in schedule.ids() {
        for node in schedule.parameters_and_nodes(block) {
            now += 1;
            for input in graph[node].values() {
                if let Some(until) = &mut live_until[input.index()] {
                    total += (now - *until) as usize;
                    *until = now;
                }
            }
            live_until[node.index()] = Some(now);
        }
    }
    total
}

/// The inputs that must be computed before `node` runs.
pub(crate) fn values_and_states(graph: &Graph, node: Node) -> impl Iterator<Item = Node> + '_ {
    let data = &graph[node];
    data.values()
        .iter()
        .chain(data.inputs(Edge::State))
        .copied()
}

struct Scheduler<'a> {
    graph: &'a Graph,
    /// For each pure node, the first block in which all its inputs exist.
    earliest: Vec<Option<BlockId>>,
    /// The pure nodes, each after its inputs.
    floating: Vec<Node>,
    is_placed: Vec<bool>,
}

impl Scheduler<'_> {
    fn find_earliest(&mut self, cfg: &Cfg, node: Node) -> BlockId {
        let graph = self.graph;
        if graph[node].op.class() != Class::Pure {
            return cfg.home_of(node).unwrap_or(BlockId::ENTRY);
        }
        if let Some(block) = self.earliest[node.index()] {
            return block;
        }

        // The blocks of its inputs all dominate its uses, so the last of them is the deepest.
        let mut block = BlockId::ENTRY;
        recurse(|| {
            for &input in graph[node].values() {
                block = block.max(self.find_earliest(cfg, input));
            }
        });
        self.floating.push(node);
        self.earliest[node.index()] = Some(block);
        block
    }

    fn choose_block(&self, cfg: &Cfg, node: Node) -> BlockId {
        let mut block = latest_block(self.graph, cfg, node);
        // A state is no code, and a condition is cheapest beside its branch.
        if matches!(self.graph[node].rep(), Rep::State | Rep::Bool) {
            return block;
        }
        let earliest = self.earliest[node.index()].expect("each floating node has been visited");
        while let Some(header) = cfg[block].loop_header {
            let before_loop = cfg[header].dominator;
            if !cfg.dominates(earliest, before_loop) {
                break;
            }
            block = before_loop;
        }
        block
    }

    /// Appends `node` after those of its inputs that float in the same block.
    fn place(&mut self, cfg: &Cfg, block: BlockId, node: Node, body: &mut Vec<Node>) {
        if self.is_placed[node.index()] {
            return;
        }
        self.is_placed[node.index()] = true;
        let graph = self.graph;
        for input in values_and_states(graph, node) {
            if graph[input].op.class() == Class::Pure && cfg.home(input) == block {
                recurse(|| self.place(cfg, block, input, body));
            }
        }
        body.push(node);
    }
}

/// The common dominator of all the uses of `node`.
fn latest_block(graph: &Graph, cfg: &Cfg, node: Node) -> BlockId {
    let mut latest: Option<BlockId> = None;
    let mut add_use = |block: BlockId| {
        let common = latest.get_or_insert(block);
        while !cfg.dominates(*common, block) {
            *common = cfg[*common].dominator;
        }
    };
    for user in graph
        .users(node, Edge::Value)
        .chain(graph.users(node, Edge::State))
    {
        if !matches!(graph[user].op, Op::Phi(_)) {
            add_use(block_running(graph, cfg, user));
            continue;
        }
        // A phi uses each value at the end of the block that it comes from.
        let predecessors = &cfg[cfg.home(user)].predecessors;
        for (&value, &from) in graph[user].values().iter().zip(predecessors) {
            if value == node {
                add_use(from);
            }
        }
    }
    latest.expect("the graph is trimmed")
}

/// Where a node runs. For a call with a handler, that is one block before its value exists.
fn block_running(graph: &Graph, cfg: &Cfg, node: Node) -> BlockId {
    let home = cfg.home(node);
    let head = &graph[cfg[home].head];
    let ends_previous_block = head.op == Op::IfSuccess && head.control() == node;
    if ends_previous_block {
        cfg[home].dominator
    } else {
        home
    }
}
