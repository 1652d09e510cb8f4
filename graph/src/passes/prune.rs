//! Removes what cannot be reached or is not needed: decided branches, dead ways into merges, and
//! trivial phis.

use petgraph::visit::{Dfs, VisitMap, Walker};

use crate::ir::{Edge, Graph, Node, Nodes, Op};

pub(crate) fn prune(graph: &mut Graph) {
    let branches: Vec<Node> = graph
        .live_nodes()
        .filter(|&it| matches!(graph[it].op, Op::Branch(_) | Op::Switch(_)))
        .collect();
    branches
        .into_iter()
        .for_each(|branch| fold_branch(graph, branch));
    let mut search = Dfs::new(&*graph, Node::START);
    let mut roots: Vec<Node> = (&mut search).iter(&*graph).collect();
    let mut phis = Vec::new();
    for merge in roots
        .iter()
        .copied()
        .filter(|&node| matches!(graph[node].op, Op::Merge | Op::Loop))
        .collect::<Vec<_>>()
    {
        let controls = graph[merge].inputs(Edge::Control).iter();
        let is_reached: Vec<bool> = controls
            .map(|control| search.discovered.is_visited(control))
            .collect();
        let mut own: Nodes = graph
            .users(merge, Edge::Control)
            .filter(|&it| matches!(graph[it].op, Op::Phi(_)))
            .collect();
        own.sort();
        own.dedup();
        roots.extend(narrow_merge(graph, merge, &own, &is_reached));
        phis.extend(own);
    }
    remove_trivial_phis(graph, phis);
    graph.trim(roots);
}

fn fold_branch(graph: &mut Graph, branch: Node) {
    let taken = match graph[branch].op {
        Op::Branch(_) => graph
            .as_bool(graph[branch].operand())
            .map(|holds| if holds { Op::IfTrue } else { Op::IfFalse }),
        Op::Switch(table) => graph
            .as_int32(graph[branch].operand())
            .map(|int| Op::IfCase(graph.tables[table].arm_of(int))),
        _ => None,
    };
    if let Some(arm) = taken.and_then(|op| graph.projection(branch, op)) {
        graph.replace(arm, Edge::Control, graph[branch].control());
        graph.kill(branch);
    }
}

/// Gives the effect phi, unless the merge is gone.
fn narrow_merge(
    graph: &mut Graph,
    merge: Node,
    phis: &[Node],
    is_reached: &[bool],
) -> Option<Node> {
    let (effect, ways) = (
        graph.effect_phi(merge),
        is_reached.iter().filter(|&&it| it).count(),
    );
    if ways > 1 && ways == is_reached.len() {
        return Some(effect);
    }
    for (node, edge) in phis
        .iter()
        .map(|&phi| (phi, Edge::Value))
        .chain([(effect, Edge::Effect), (merge, Edge::Control)])
    {
        let inputs = graph[node].inputs(edge).iter().zip(is_reached);
        match inputs
            .filter_map(|(&input, &is_kept)| is_kept.then_some(input))
            .collect::<Nodes>()[..]
        {
            [only] => graph.replace(node, edge, only),
            ref kept => graph.set_inputs(node, edge, kept),
        }
    }
    (ways > 1).then_some(effect)
}

fn remove_trivial_phis(graph: &mut Graph, mut pending: Vec<Node>) {
    while let Some(phi) = pending.pop() {
        let mut others = graph[phi]
            .values()
            .iter()
            .copied()
            .filter(|&value| value != phi);
        if let Some(only) = others
            .next()
            .filter(|&first| others.all(|other| other == first))
        {
            pending.extend(
                graph
                    .users(phi, Edge::Value)
                    .filter(|&user| matches!(graph[user].op, Op::Phi(_))),
            );
            graph.replace(phi, Edge::Value, only);
        }
    }
}
