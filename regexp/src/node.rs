//! A pattern with its flags, classes and group names resolved.

use std::ops::Range;

use crate::char_set::{CharSet, MAX_CODE_POINT};

/// The `max` of a repetition without an upper bound.
pub const UNBOUNDED: u32 = u32::MAX;

pub(crate) enum Node {
    /// One character of the set.
    Set(CharSet),
    Sequence(Vec<Node>),
    /// The first alternative that leads to a match. There are at least two.
    Choice(Vec<Node>),
    Capture {
        group: u32,
        body: Box<Node>,
    },
    Repeat(Box<Repeat>),
    Look {
        behind: bool,
        negated: bool,
        body: Box<Node>,
    },
    /// The text of whichever of the groups has matched.
    Reference {
        groups: Vec<u32>,
        ignore_case: bool,
    },
    Assert(Assertion),
}

pub(crate) struct Repeat {
    pub body: Node,
    pub min: u32,
    pub max: u32,
    pub greedy: bool,
    /// The groups inside the body, which each iteration starts without.
    pub groups: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Assertion {
    InputStart,
    InputEnd,
    LineStart,
    LineEnd,
    /// With `folded`, the two characters that fold to ASCII letters are word characters too.
    WordBoundary {
        negated: bool,
        folded: bool,
    },
}

impl Node {
    pub fn sequence(mut nodes: Vec<Node>) -> Node {
        if nodes.len() == 1 {
            nodes.remove(0)
        } else {
            Node::Sequence(nodes)
        }
    }

    /// Neighbouring alternatives of one character each become one set.
    pub fn choice(alternatives: Vec<Node>) -> Node {
        let mut merged = Vec::new();
        let mut alternatives = alternatives.into_iter().peekable();
        while let Some(mut node) = alternatives.next() {
            if let Node::Set(set) = &mut node {
                let mut ranges = set.ranges().to_vec();
                while let Some(Node::Set(next)) =
                    alternatives.next_if(|next| matches!(next, Node::Set(_)))
                {
                    ranges.extend(next.ranges());
                }
                *set = CharSet::new(ranges);
            }
            merged.push(node);
        }
        if merged.len() == 1 {
            merged.remove(0)
        } else {
            Node::Choice(merged)
        }
    }

    pub fn can_be_empty(&self) -> bool {
        match self {
            Node::Set(_) => false,
            Node::Sequence(nodes) => nodes.iter().all(Node::can_be_empty),
            Node::Choice(nodes) => nodes.iter().any(Node::can_be_empty),
            Node::Capture { body, .. } => body.can_be_empty(),
            Node::Repeat(repeat) => repeat.min == 0 || repeat.body.can_be_empty(),
            Node::Look { .. } | Node::Reference { .. } | Node::Assert(_) => true,
        }
    }

    /// The most code units that it consumes, or `usize::MAX`.
    pub fn max_length(&self) -> usize {
        match self {
            Node::Set(set) => 1 + usize::from(set.overlaps(0x10000..=MAX_CODE_POINT)),
            Node::Sequence(nodes) => nodes
                .iter()
                .map(Node::max_length)
                .fold(0, usize::saturating_add),
            Node::Choice(nodes) => nodes.iter().map(Node::max_length).fold(0, usize::max),
            Node::Capture { body, .. } => body.max_length(),
            Node::Repeat(repeat) if repeat.max != UNBOUNDED => {
                repeat.body.max_length().saturating_mul(repeat.max as usize)
            }
            Node::Repeat(_) | Node::Reference { .. } => usize::MAX,
            Node::Look { .. } | Node::Assert(_) => 0,
        }
    }

    /// Whether every match begins by asserting the start of the input.
    pub fn is_anchored(&self) -> bool {
        match self {
            Node::Assert(assertion) => *assertion == Assertion::InputStart,
            Node::Sequence(nodes) => nodes.first().is_some_and(Node::is_anchored),
            Node::Choice(nodes) => nodes.iter().all(Node::is_anchored),
            Node::Capture { body, .. } => body.is_anchored(),
            Node::Set(_) | Node::Repeat(_) | Node::Look { .. } | Node::Reference { .. } => false,
        }
    }
}
