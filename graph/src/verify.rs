//! The invariants that hold after every phase. Debug builds check them.
//!
//! - No live node has a dead input, and no pure node is its own input.
//! - Each value has the representation that its user declares, and each guard and call has its
//!   states.
//! - A merge's phis and its effect phi have one input for each of its controls, and a loop has two
//!   controls.
//! - Every pinned node is on the effect chain of the block that its control is in.
//! - Every value exists before each of its uses, on every path.

use crate::cfg::{BlockId, Cfg};
use crate::ir::{Class, Edge, Graph, Node, Op, Rep};
use crate::schedule::{schedule, values_and_states};

/// Describes the first node that breaks an invariant.
pub(crate) fn verify(graph: &Graph) -> Result<(), String> {
    let describe = |node: Node, fault: &str| format!("{node:?} {:?} {fault}", graph[node].op);
    for node in graph.live_nodes() {
        check_inputs(graph, node).map_err(|fault| describe(node, fault))?;
    }
    if let Some(node) = find_homeless(graph) {
        return Err(describe(node, "is not on the effect chain of its block"));
    }
    if let Some(node) = find_early_use(graph, &schedule(graph)) {
        return Err(describe(node, "comes before one of its inputs"));
    }
    Ok(())
}

type Verdict = Result<(), &'static str>;

fn require(holds: bool, fault: &'static str) -> Verdict {
    if holds { Ok(()) } else { Err(fault) }
}

fn check_inputs(graph: &Graph, node: Node) -> Verdict {
    let has_dead_input = graph[node].all_inputs().any(|input| graph[input].is_dead());
    require(!has_dead_input, "has a dead input")?;
    let is_pure = graph[node].op.class() == Class::Pure;
    let is_own_input = is_pure && graph[node].values().contains(&node);
    require(!is_own_input, "is its own input")?;
    check_values(graph, node)?;
    let states = graph[node].inputs(Edge::State);
    require(
        states.len() == state_count(graph[node].op),
        "has the wrong number of states",
    )?;
    check_merge(graph, node)
}

fn check_values(graph: &Graph, node: Node) -> Verdict {
    let values = graph[node].values();
    let (mut reps, is_variadic) = graph[node].op.value_reps();
    match graph[node].op {
        Op::Phi(rep) => reps.resize(values.len(), rep),
        Op::JSCall(_) | Op::JSConstruct(_) => reps.resize(values.len(), Rep::Tagged),
        Op::Allocate(layout) => {
            reps.extend(graph.tables[layout].fields.iter().map(|field| field.rep()));
        }
        _ => {}
    }
    require(values.len() >= reps.len(), "has too few values")?;
    require(
        values.len() == reps.len() || is_variadic,
        "has too many values",
    )?;
    for (&value, &rep) in values.iter().zip(&reps) {
        require(
            graph[value].rep() == rep,
            "has a value of the wrong representation",
        )?;
    }
    Ok(())
}

fn state_count(op: Op) -> usize {
    // The inliner puts guards in front of a call, and `hoist` in front of a `LoopEntry`.
    let has_state_before = op.exit_reason().is_some()
        || op.call_parameters().is_some()
        || matches!(op, Op::LoopEntry(_));
    let has_state_in_call = op.class() == Class::Call;
    usize::from(has_state_before) + usize::from(has_state_in_call)
}

fn check_merge(graph: &Graph, node: Node) -> Verdict {
    let data = &graph[node];
    let count = |edge| data.inputs(edge).len();
    let ways = || graph[data.control()].inputs(Edge::Control).len();
    match data.op {
        Op::Phi(_) => require(count(Edge::Value) == ways(), "does not match its merge"),
        Op::EffectPhi => require(count(Edge::Effect) == ways(), "does not match its merge"),
        Op::Loop => require(count(Edge::Control) == 2, "needs an entry and a back edge"),
        _ => Ok(()),
    }
}

/// A pinned node that is in no block.
fn find_homeless(graph: &Graph) -> Option<Node> {
    let cfg = Cfg::new(graph);
    graph.live_nodes().find(|&node| {
        let op = graph[node].op;
        let needs_home =
            !matches!(op.class(), Class::Constant | Class::Pure) && op != Op::EffectPhi;
        needs_home && cfg.home_of(node).is_none()
    })
}

/// A node that runs before one of its inputs does.
fn find_early_use(graph: &Graph, schedule: &Cfg) -> Option<Node> {
    // A constant has no home, and exists everywhere.
    let exists_in = |value: Node, block: BlockId| {
        schedule
            .home_of(value)
            .is_none_or(|home| schedule.dominates(home, block))
    };
    let mut has_run = vec![false; graph.node_limit()];
    for id in schedule.ids() {
        let block = &schedule[id];
        has_run[block.head.index()] = true;
        for &phi in &block.parameters {
            let mut ways = graph[phi].values().iter().zip(&block.predecessors);
            if !ways.all(|(&value, &from)| exists_in(value, from)) {
                return Some(phi);
            }
            has_run[phi.index()] = true;
        }
        for node in schedule.nodes(id) {
            for input in values_and_states(graph, node) {
                let is_computed = has_run[input.index()] || schedule.home_of(input).is_none();
                if !is_computed || !exists_in(input, id) {
                    return Some(node);
                }
            }
            has_run[node.index()] = true;
        }
    }
    None
}
