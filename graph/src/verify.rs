//! The invariants that hold after every phase. Debug builds check them.
//!
//! - No live node has a dead input.
//! - Each value has the representation that its user declares, and each guard and call has its
//!   states.
//! - A merge's phis and its effect phi have one input for each of its controls, and a loop has two
//!   controls.
//! - Every pinned node is on the effect chain of the block that its control is in.
//! - Every value is there before each of its uses, on every path.

use crate::cfg::Cfg;
use crate::ir::{Class, Edge, Graph, Node, Op, Rep};
use crate::schedule::{operands, schedule};

pub(crate) fn verify(graph: &Graph) -> Result<(), String> {
    let describe = |node: Node, fault: &str| format!("{node:?} {:?} {fault}", graph[node].op);
    graph
        .live_nodes()
        .try_for_each(|node| check_inputs(graph, node).map_err(|fault| describe(node, fault)))?;
    let cfg = Cfg::new(graph);
    let needs_home =
        |&node: &Node| !matches!(graph[node].op.class(), Class::Constant | Class::Pure);
    let is_lost = |&node: &Node| graph[node].op != Op::EffectPhi && cfg.home_of(node).is_none();
    if let Some(node) = graph.live_nodes().filter(needs_home).find(is_lost) {
        return Err(describe(node, "is not on the effect chain of its block"));
    }
    find_early_use(graph, &schedule(graph)).map_or(Ok(()), |node| {
        Err(describe(node, "comes before one of its inputs"))
    })
}

fn check_inputs(graph: &Graph, node: Node) -> Result<(), &'static str> {
    let data = &graph[node];
    let require = |holds: bool, fault| holds.then_some(()).ok_or(fault);
    let count = |edge| data.inputs(edge).len();
    require(
        data.all_inputs().all(|input| !graph[input].is_dead()),
        "has a dead input",
    )?;

    let (mut reps, is_variadic) = data.op.value_reps();
    match data.op {
        Op::Phi(rep) => reps.resize(count(Edge::Value), rep),
        Op::JSCall(_) | Op::JSConstruct(_) => reps.resize(count(Edge::Value), Rep::Tagged),
        Op::Allocate(layout) => {
            reps.extend(graph.tables[layout].fields.iter().map(|field| field.rep()))
        }
        _ => {}
    }
    require(
        count(Edge::Value) == reps.len() || (is_variadic && count(Edge::Value) > reps.len()),
        "has too few values",
    )?;
    let has_rep = |(&value, &rep): (&Node, &Rep)| graph[value].rep() == rep;
    require(
        data.values().iter().zip(&reps).all(has_rep),
        "has a value of the wrong representation",
    )?;

    let is_before = data.op.exit_reason().is_some() || matches!(data.op, Op::LoopEntry(_));
    let states = usize::from(is_before || data.op.call_parameters().is_some())
        + usize::from(data.op.class() == Class::Call);
    require(
        count(Edge::State) == states,
        "has the wrong number of states",
    )?;

    let ways = || graph[data.control()].inputs(Edge::Control).len();
    match data.op {
        Op::Phi(_) => require(count(Edge::Value) == ways(), "does not match its merge"),
        Op::EffectPhi => require(count(Edge::Effect) == ways(), "does not match its merge"),
        Op::Loop => require(count(Edge::Control) == 2, "needs an entry and a back edge"),
        _ => Ok(()),
    }
}

fn find_early_use(graph: &Graph, cfg: &Cfg) -> Option<Node> {
    let mut has_run = vec![false; graph.node_limit()];
    let is_there = |value: Node, block| {
        cfg.home_of(value)
            .is_none_or(|home| cfg.dominates(home, block))
    };
    for id in cfg.ids() {
        for &phi in &cfg[id].parameters {
            if !graph[phi]
                .values()
                .iter()
                .zip(&cfg[id].predecessors)
                .all(|(&value, &from)| is_there(value, from))
            {
                return Some(phi);
            }
        }
        cfg[id]
            .parameters
            .iter()
            .chain([&cfg[id].head])
            .for_each(|node| has_run[node.index()] = true);
        for node in cfg.nodes(id) {
            let is_ready = |input: Node| {
                is_there(input, id) && (has_run[input.index()] || cfg.home_of(input).is_none())
            };
            if !operands(graph, node).all(is_ready) {
                return Some(node);
            }
            has_run[node.index()] = true;
        }
    }
    None
}
