//! Lets alternatives that begin alike share their beginning, so that one character selects among
//! many.
//!
//! ```text
//! if|for|in|function   =>   i(?:f|n)|f(?:or|unction)
//! ```
//!
//! An alternative moves ahead of another only if their first characters exclude each other. At most
//! one of the two can then match, and their order does not matter.

use std::collections::BTreeMap;

use crate::char_set::CharSet;
use crate::node::Node;

/// Trying fewer alternatives in turn is quick enough.
const MIN_ALTERNATIVES: usize = 4;
/// The most levels that the tree grows by. The walks over it recurse.
pub(crate) const MAX_ADDED_DEPTH: usize = 8;

pub(crate) fn share_prefixes(root: &mut Node) {
    visit(root, MAX_ADDED_DEPTH);
}

fn visit(node: &mut Node, spare_depth: usize) {
    match node {
        Node::Choice(alternatives) if alternatives.len() >= MIN_ALTERNATIVES && spare_depth > 0 => {
            let mut branches = Branches::default();
            for alternative in std::mem::take(alternatives) {
                branches.add(alternative);
            }
            let joined = branches.all.into_iter().map(|it| join(it, spare_depth));
            *node = Node::choice(joined.collect());
        }
        Node::Choice(nodes) | Node::Sequence(nodes) => {
            for node in nodes {
                visit(node, spare_depth);
            }
        }
        Node::Repeat(repeat) => visit(&mut repeat.body, spare_depth),
        Node::Capture { body, .. }
        | Node::Look {
            behind: false,
            body,
            ..
        } => visit(body, spare_depth),
        // A lookbehind reads the first character last.
        Node::Look { behind: true, .. } => {}
        Node::Set(_) | Node::Reference { .. } | Node::Assert(_) => {}
    }
}

/// The alternatives of one choice, sorted into branches by their first sets.
#[derive(Default)]
struct Branches {
    all: Vec<Vec<Node>>,
    /// The ranges of the first sets of the latest branches, which all exclude each other. The start
    /// of a range gives its end and its branch.
    open: BTreeMap<u32, (u32, usize)>,
}

impl Branches {
    fn add(&mut self, alternative: Node) {
        let Some(set) = first_set(&alternative) else {
            self.open.clear();
            return self.all.push(vec![alternative]);
        };
        if let Some(branch) = self.overlapping(set) {
            if first_set(&self.all[branch][0]) == Some(set) {
                return self.all[branch].push(alternative);
            }
            self.open.clear();
        }
        for &(first, last) in set.ranges() {
            self.open.insert(first, (last, self.all.len()));
        }
        self.all.push(vec![alternative]);
    }

    fn overlapping(&self, set: &CharSet) -> Option<usize> {
        set.ranges().iter().find_map(|&(first, last)| {
            let (_, &(end, branch)) = self.open.range(..=last).next_back()?;
            (end >= first).then_some(branch)
        })
    }
}

fn first_set(node: &Node) -> Option<&CharSet> {
    let first = match node {
        Node::Sequence(nodes) => nodes.first()?,
        _ => node,
    };
    match first {
        Node::Set(set) => Some(set),
        _ => None,
    }
}

/// Makes one alternative of those that have the same first set.
fn join(mut alternatives: Vec<Node>, spare_depth: usize) -> Node {
    if let [only] = &mut alternatives[..] {
        visit(only, spare_depth);
        return Node::sequence(alternatives);
    }
    let (mut firsts, rests): (Vec<Node>, Vec<Node>) =
        alternatives.into_iter().map(split_first).unzip();
    let mut rest = Node::choice(rests);
    visit(&mut rest, spare_depth - 1);
    Node::Sequence(vec![firsts.swap_remove(0), rest])
}

fn split_first(alternative: Node) -> (Node, Node) {
    match alternative {
        Node::Sequence(mut nodes) => (nodes.remove(0), Node::sequence(nodes)),
        set => (set, Node::Sequence(Vec::new())),
    }
}
