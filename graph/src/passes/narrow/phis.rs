//! Replaces a phi of BigInts that are all made from words by the BigInt of a phi of those words.
//!
//! ```text
//! for (…) h = BigInt.asUintN(64, h * 31n)
//!
//!                                        n5 = CheckedBigIntBits[Whole(Unsigned)](start) @before
//! Loop                            =>     Loop
//!   n1 = Phi[Tagged](start, n3)            n6 = Phi[Word](n5, n2)
//!   n3 = BigIntOfWord(n2)                  n1 = BigIntOfWord(n6)
//! ```
//!
//! As in `unbox`, the value from before a loop is checked on entry, if the loop reads it as a
//! BigInt anyway.

use std::collections::BTreeSet;

use super::read_before;
use crate::ir::{BigIntBits, Edge, Graph, Node, Nodes, Op, Rep, Signedness};

/// Returns whether it has replaced any.
pub(super) fn unbox(graph: &mut Graph) -> bool {
    let mut has_changed = false;
    for signedness in [Signedness::Unsigned, Signedness::Signed] {
        let phis = phis_of_words(graph, signedness);
        // Phis feed each other, so all are replaced before any input is unboxed.
        let raw_phis: Vec<Node> = phis
            .iter()
            .map(|&phi| replace(graph, phi, signedness))
            .collect();
        for phi in raw_phis {
            unbox_inputs(graph, phi, signedness);
            has_changed = true;
        }
    }
    has_changed
}

fn tagged_phis_using(graph: &Graph, value: Node) -> impl Iterator<Item = Node> {
    let users = graph.users(value, Edge::Value);
    users.filter(|&user| graph[user].op == Op::Phi(Rep::Tagged))
}

/// Starts with all the phis that such a BigInt reaches, and drops those that anything else does.
fn phis_of_words(graph: &Graph, signedness: Signedness) -> BTreeSet<Node> {
    let mut phis = BTreeSet::new();
    let mut pending = graph.nodes_where(|op| op == Op::BigIntOfWord(signedness));
    while let Some(value) = pending.pop() {
        for phi in tagged_phis_using(graph, value) {
            if phis.insert(phi) {
                pending.push(phi);
            }
        }
    }

    pending.extend(&phis);
    while let Some(phi) = pending.pop() {
        if !phis.contains(&phi) {
            continue;
        }
        let is_word =
            |value: &Node| phis.contains(value) || graph.exact_word(*value, signedness).is_some();
        let checked_ways = usize::from(place_for_check(graph, phi).is_some());
        if !graph[phi].values()[checked_ways..].iter().all(is_word) {
            phis.remove(&phi);
            pending.extend(tagged_phis_using(graph, phi));
        }
    }
    phis
}

/// The `LoopEntry` at which the first value of `phi` may be checked.
fn place_for_check(graph: &Graph, phi: Node) -> Option<Node> {
    let reads_bigint = |user: Node| {
        matches!(
            graph[user].op,
            Op::CheckedBigInt(_) | Op::CheckedBigIntBits(_)
        )
    };
    let header = graph[phi].control();
    if graph[header].op != Op::Loop || !graph.users(phi, Edge::Value).any(reads_bigint) {
        return None;
    }
    graph.speculative_entry(header)
}

/// The new phi still has the tagged values of the old one.
fn replace(graph: &mut Graph, phi: Node, signedness: Signedness) -> Node {
    graph.origin = graph[phi].origin;
    let values = Nodes::from_slice(graph[phi].values());
    let raw = graph.add(Op::Phi(Rep::Word), &values);
    graph.set_inputs(raw, Edge::Control, &[graph[phi].control()]);
    let boxed = graph.pure(Op::BigIntOfWord(signedness), &[raw]);
    graph.replace(phi, Edge::Value, boxed);
    raw
}

fn unbox_inputs(graph: &mut Graph, phi: Node, signedness: Signedness) {
    let mut values = Nodes::from_slice(graph[phi].values());
    for value in &mut values {
        *value = graph.exact_word(*value, signedness).unwrap_or_else(|| {
            let entry = graph.speculative_entry(graph[phi].control());
            let entry = entry.expect("only the value from before a loop is checked");
            read_before(graph, BigIntBits::Whole(signedness), *value, entry)
        });
    }
    graph.set_inputs(phi, Edge::Value, &values);
}
