//! Removes what cannot be reached or is not needed. It runs after every phase.
//!
//! ```text
//! Branch(true)
//!   IfTrue    IfFalse
//! Merge                             =>     Return(a)
//! n1 = Phi(a, b)
//! Return(n1)
//! ```
//!
//! A branch on a constant becomes its one arm. A search from the start finds the control nodes that
//! are still reached, and each merge loses its other ways. A phi with only one value becomes that
//! value. Last, every node dies that no reached control node needs.

use petgraph::visit::{Dfs, VisitMap, Walker};

use super::only_value;
use crate::ir::{Edge, Graph, Node, Nodes, Op};

pub(crate) fn prune(graph: &mut Graph) {
    for branch in graph.nodes_where(|op| matches!(op, Op::Branch(_) | Op::Switch(_))) {
        fold_branch(graph, branch);
    }

    let mut search = Dfs::new(&*graph, Node::START);
    let mut roots: Vec<Node> = (&mut search).iter(&*graph).collect();
    let is_merge = |&node: &Node| matches!(graph[node].op, Op::Merge | Op::Loop);
    let merges: Vec<Node> = roots.iter().copied().filter(is_merge).collect();

    let mut all_phis = Vec::new();
    for merge in merges {
        let controls = graph[merge].inputs(Edge::Control).iter();
        let is_reached: Vec<bool> = controls
            .map(|way| search.discovered.is_visited(way))
            .collect();
        let phis = phis_of(graph, merge);
        let effect_phi = graph.effect_phi(merge);
        if is_reached.len() == 1 || is_reached.contains(&false) {
            for &phi in &phis {
                keep_reached_inputs(graph, phi, Edge::Value, &is_reached);
            }
            keep_reached_inputs(graph, effect_phi, Edge::Effect, &is_reached);
            keep_reached_inputs(graph, merge, Edge::Control, &is_reached);
        }
        // Nothing else holds the effects of an endless loop.
        if !graph[merge].is_dead() {
            roots.push(effect_phi);
        }
        all_phis.extend(phis);
    }

    remove_trivial_phis(graph, all_phis);
    graph.trim(roots);
}

fn fold_branch(graph: &mut Graph, branch: Node) {
    let Some(taken) = taken_arm(graph, branch) else {
        return;
    };
    let Some(arm) = graph.projection(branch, taken) else {
        return;
    };
    graph.replace(arm, Edge::Control, graph[branch].control());
    graph.kill(branch);
}

/// The operator of the arm that a branch or a switch on a constant takes.
fn taken_arm(graph: &Graph, branch: Node) -> Option<Op> {
    let value = graph[branch].operand();
    match graph[branch].op {
        Op::Switch(table) => Some(Op::IfCase(
            graph.tables[table].arm_of(graph.as_int32(value)?),
        )),
        _ if graph.as_bool(value)? => Some(Op::IfTrue),
        _ => Some(Op::IfFalse),
    }
}

fn phis_of(graph: &Graph, merge: Node) -> Nodes {
    let users = graph.users(merge, Edge::Control);
    let mut phis: Nodes = users
        .filter(|&user| matches!(graph[user].op, Op::Phi(_)))
        .collect();
    phis.sort();
    phis.dedup();
    phis
}

/// If only one input is left, it replaces the node.
fn keep_reached_inputs(graph: &mut Graph, node: Node, edge: Edge, is_reached: &[bool]) {
    let mut kept = Nodes::new();
    for (&input, &is_reached) in graph[node].inputs(edge).iter().zip(is_reached) {
        if is_reached {
            kept.push(input);
        }
    }
    match kept[..] {
        [only] => graph.replace(node, edge, only),
        _ => graph.set_inputs(node, edge, &kept),
    }
}

/// Replaces each phi whose values are itself and one other node.
fn remove_trivial_phis(graph: &mut Graph, mut pending: Vec<Node>) {
    while let Some(phi) = pending.pop() {
        let others = graph[phi]
            .values()
            .iter()
            .copied()
            .filter(|&value| value != phi);
        let Some(only) = only_value(others) else {
            continue;
        };
        let users = graph.users(phi, Edge::Value);
        pending.extend(users.filter(|&user| matches!(graph[user].op, Op::Phi(_))));
        graph.replace(phi, Edge::Value, only);
    }
}
