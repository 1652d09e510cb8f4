//! The ways from a node to its source and to the decisions about it.

use std::cmp::Reverse;
use std::ops::Range;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use tiderace_graph::inlining::{Decision, Reason, SiteKind};
use tiderace_graph::ir::{FrameId, Place, Tables};

use crate::{Position, Source};

/// The compiled function, or one copy of a function that was inlined into it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Body {
    /// The function's name.
    pub function: String,
    /// The source that has it.
    pub source: Source,
    /// Its bytes in that source's text.
    pub span: Range<usize>,
    /// The call that it replaces, as an index into [`Dump::origins`](super::Dump::origins).
    pub call: Option<usize>,
    /// The decision that inlined it, as an index into the compilation's sites.
    pub site: Option<usize>,
}

/// An operation in a [`Body`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Origin {
    /// An index into [`Dump::bodies`](super::Dump::bodies).
    pub body: usize,
    /// Where the operation is.
    pub position: Position,
    /// The same, as a byte in the source's text.
    pub offset: usize,
    /// The decisions about the calls that it makes, as indices into the compilation's sites.
    pub sites: Vec<usize>,
}

impl Body {
    /// The function's text.
    pub fn text(&self) -> &str {
        &self.source.text()[self.span.clone()]
    }

    pub(super) fn contains(&self, other: &Body) -> bool {
        Arc::ptr_eq(&self.source.0, &other.source.0)
            && self.span.start <= other.span.start
            && other.span.end <= self.span.end
    }
}

pub(super) fn find(tables: &Tables, decisions: &[Decision]) -> (Vec<Body>, Vec<Origin>) {
    let mut bodies = Vec::new();
    let mut callees: FxHashMap<Place, Vec<FrameId>> = FxHashMap::default();
    for (id, frame) in (0..).map(FrameId).zip(&tables.frames) {
        frame
            .caller
            .into_iter()
            .for_each(|call| callees.entry(tables[call]).or_default().push(id));
        bodies.push(Body {
            function: frame.tree.display_name.clone(),
            source: Source(frame.tree.source.clone()),
            span: frame.tree.span.start as usize..frame.tree.span.end as usize,
            call: frame.caller.map(|call| call.0 as usize),
            site: None,
        });
    }

    let mut sites: FxHashMap<Place, Vec<usize>> = FxHashMap::default();
    let mut pending = vec![(FrameId(0), children(decisions, 0, 1))];
    while let Some((frame, mut own)) = pending.pop() {
        let place = |index: usize| Place {
            frame,
            operation: decisions[index].operation,
        };
        own.iter()
            .for_each(|&index| sites.entry(place(index)).or_default().push(index));
        own.retain(|&index| {
            decisions[index].reason.is_inlined() && decisions[index].reason != Reason::Builtin
        });
        // Frames are in the order of inlining, which tells apart the targets of a site that share a
        // name.
        own.sort_by_key(|&index| inlining_order(&decisions[index]));
        for index in own {
            let below = children(decisions, index + 1, decisions[index].path.len() + 1);
            let is_callee = |&id: &FrameId| match (&tables[id].tree, below.first()) {
                (tree, _) if Some(&tree.display_name) != decisions[index].callee.as_ref() => false,
                (tree, Some(&first)) => Arc::ptr_eq(tree, &decisions[first].function),
                (tree, None) => tree.iter().all(|(_, node)| SiteKind::of(node).is_none()),
            };
            let unclaimed = callees.entry(place(index)).or_default();
            if let Some(callee) = unclaimed
                .iter()
                .position(is_callee)
                .map(|at| unclaimed.remove(at))
            {
                bodies[callee.0 as usize].site = Some(index);
                pending.push((callee, below));
            }
        }
    }

    let origins = tables.places.iter().map(|place| {
        let tree = &tables[place.frame].tree;
        Origin {
            body: place.frame.0 as usize,
            position: Position::of_operation(tree, place.operation),
            offset: tree.position(place.operation).0 as usize,
            sites: sites.get(place).cloned().unwrap_or_default(),
        }
    });
    (bodies, origins.collect())
}

/// The decisions at one depth, from `start` to the end of their function.
fn children(decisions: &[Decision], start: usize, depth: usize) -> Vec<usize> {
    let within = (start..decisions.len()).take_while(|&index| decisions[index].path.len() >= depth);
    within
        .filter(|&index| decisions[index].path.len() == depth)
        .collect()
}

/// Among the targets of one site: those that skip the queue by their counts, and the others by
/// count for their size.
fn inlining_order(decision: &Decision) -> impl Ord + use<> {
    let is_queued = !matches!(decision.reason, Reason::Small | Reason::Forced);
    let size = if is_queued {
        decision.size.unwrap_or(1).max(1)
    } else {
        1
    };
    (
        is_queued,
        Reverse((u64::from(decision.call_count.unwrap_or(0)) << 32) / u64::from(size)),
    )
}
