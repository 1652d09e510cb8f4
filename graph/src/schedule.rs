//! Global code motion: each pure node goes as late as its uses allow, and then out of the loops
//! that it can leave.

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
    };
    for id in cfg.ids() {
        let pinned = cfg[id].parameters.iter().copied().chain(cfg.nodes(id));
        pinned
            .flat_map(|node| operands(graph, node))
            .for_each(|input| _ = scheduler.earliest(&cfg, input));
    }
    let mut assigned = vec![Vec::new(); cfg.blocks.len()];
    for &node in scheduler.floating.iter().rev() {
        let block = scheduler.choose_block(&cfg, node);
        cfg.set_home(node, block);
        assigned[block.index()].push(node);
    }
    let mut is_placed = vec![false; graph.node_limit()];
    for id in cfg.ids() {
        let mut body = Vec::new();
        for &node in cfg[id].body.iter().chain(assigned[id.index()].iter().rev()) {
            place(graph, &cfg, id, node, &mut is_placed, &mut body);
        }
        cfg.blocks[id.index()].body = body;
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
        for node in schedule[block]
            .parameters
            .iter()
            .copied()
            .chain(schedule.nodes(block))
        {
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

pub(crate) fn operands(graph: &Graph, node: Node) -> impl Iterator<Item = Node> + '_ {
    graph[node]
        .values()
        .iter()
        .chain(graph[node].inputs(Edge::State))
        .copied()
}

struct Scheduler<'a> {
    graph: &'a Graph,
    earliest: Vec<Option<BlockId>>,
    /// The pure nodes, each after its inputs.
    floating: Vec<Node>,
}

impl Scheduler<'_> {
    /// The blocks of a node's inputs all dominate its uses, so the last of them is the deepest.
    fn earliest(&mut self, cfg: &Cfg, node: Node) -> BlockId {
        if self.graph[node].op.class() != Class::Pure {
            return cfg.home_of(node).unwrap_or_default();
        }
        self.earliest[node.index()].unwrap_or_else(|| {
            let inputs = self.graph[node].values().iter();
            let block = recurse(|| {
                inputs
                    .map(|&input| self.earliest(cfg, input))
                    .max()
                    .unwrap_or_default()
            });
            self.floating.push(node);
            *self.earliest[node.index()].insert(block)
        })
    }

    fn choose_block(&self, cfg: &Cfg, node: Node) -> BlockId {
        let graph = self.graph;
        let (earliest, mut latest) = (
            self.earliest[node.index()].unwrap_or_default(),
            None::<BlockId>,
        );
        let mut use_in = |used: BlockId| {
            let common = latest.get_or_insert(used);
            while !cfg.dominates(*common, used) {
                *common = cfg[*common].dominator;
            }
        };
        for user in graph
            .users(node, Edge::Value)
            .chain(graph.users(node, Edge::State))
        {
            match graph[user].op {
                Op::Phi(_) => {
                    let ways = graph[user]
                        .values()
                        .iter()
                        .zip(&cfg[cfg.home(user)].predecessors);
                    ways.filter(|&(&value, _)| value == node)
                        .for_each(|(_, &from)| use_in(from));
                }
                op if op.class() == Class::Pure => use_in(cfg.home(user)),
                _ => use_in(block_of_pinned(graph, cfg, user)),
            }
        }
        let mut block = latest.expect("the graph is trimmed");
        // A state is no code, and a condition is cheapest beside its branch.
        if !matches!(graph[node].rep(), Rep::State | Rep::Bool) {
            while let Some(before) = cfg[block].loop_header.map(|header| cfg[header].dominator)
                && cfg.dominates(earliest, before)
            {
                block = before;
            }
        }
        block
    }
}

/// Where a node runs, which for a call with a handler is before its value is there.
fn block_of_pinned(graph: &Graph, cfg: &Cfg, node: Node) -> BlockId {
    let home = cfg.home(node);
    let head = &graph[cfg[home].head];
    if head.op == Op::IfSuccess && head.control() == node {
        cfg[home].dominator
    } else {
        home
    }
}

/// Appends `node` after those of its inputs that float in the same block.
fn place(
    graph: &Graph,
    cfg: &Cfg,
    block: BlockId,
    node: Node,
    is_placed: &mut [bool],
    body: &mut Vec<Node>,
) {
    if std::mem::replace(&mut is_placed[node.index()], true) {
        return;
    }
    for input in operands(graph, node) {
        if graph[input].op.class() == Class::Pure && cfg.home(input) == block {
            recurse(|| place(graph, cfg, block, input, is_placed, body));
        }
    }
    body.push(node);
}
