//! What a call node may call: from the graph where it tells, and otherwise from feedback.

use tiderace_frontend::tree;
use tiderace_runtime::feedback::{CallSlot, Callee, Profile};
use tiderace_runtime::native::Helper;
use tiderace_runtime::tuning::building::MAX_KNOWN_TARGETS;

use crate::build::Assembler;
use crate::ir::*;

#[derive(Clone, Copy)]
pub(super) struct Target {
    pub callee: Callee,
    pub count: Option<u32>,
}

pub(super) struct Targets {
    /// In the order in which they were first seen.
    pub list: Vec<Target>,
    pub coverage: Coverage,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Coverage {
    /// The graph shows that nothing else is called.
    Certain,
    /// Nothing else has been called so far.
    AllSeen,
    /// This many calls went to others.
    Partial(u32),
}

/// What feedback says of one call site.
#[derive(Clone, Copy)]
pub(super) struct SiteProfile {
    pub count: u32,
    /// It gives the targets and their shares, and may have counted more callers than `count` has.
    seen: &'static CallSlot,
}

impl SiteProfile {
    pub fn new(profile: Profile, slot: tree::CallSlot) -> SiteProfile {
        let [seen, counted] =
            [profile.types, profile.counts].map(|vector| &vector.get_ref().calls[slot.index()]);
        SiteProfile {
            count: counted.count(),
            seen,
        }
    }

    pub fn targets(self) -> impl Iterator<Item = Target> {
        self.seen.targets().map(move |seen| Target {
            callee: seen.callee,
            count: Some(
                (u64::from(seen.count) * u64::from(self.count)).div_ceil(self.seen.count().into())
                    as u32,
            ),
        })
    }
}

impl Assembler<'_> {
    /// `site` gives the counts. With `is_forwarded`, its targets are those of another call.
    pub(super) fn targets(
        &self,
        target: Node,
        site: Option<SiteProfile>,
        is_forwarded: bool,
    ) -> Targets {
        let count = site.map(|site| site.count);
        if let Some(callee) = self.evident_callee(target) {
            return Targets {
                list: vec![Target { callee, count }],
                coverage: Coverage::Certain,
            };
        }
        let total = count.unwrap_or(0);
        let seen = site.filter(|_| !is_forwarded);
        if let Some(site) = seen.filter(|site| !site.seen.is_megamorphic()) {
            return Targets {
                list: site.targets().collect(),
                coverage: Coverage::AllSeen,
            };
        }
        if let Some(callees) = self.merged_callees(target) {
            let count = count.map(|count| count.div_ceil(callees.len() as u32));
            let list = callees
                .into_iter()
                .map(|callee| Target { callee, count })
                .collect();
            return Targets {
                list,
                coverage: Coverage::Certain,
            };
        }
        let dominant =
            seen.and_then(|site| site.targets().find(|target| target.count > Some(total / 2)));
        let others = total - dominant.and_then(|target| target.count).unwrap_or(0);
        Targets {
            list: dominant.into_iter().collect(),
            coverage: Coverage::Partial(others),
        }
    }

    fn evident_callee(&self, target: Node) -> Option<Callee> {
        let graph = &self.graph;
        let literal = match graph[target].op {
            Op::Constant(value, _) => return Some(Callee::Exactly(value)),
            Op::Generic(Helper::CreateClosure) => graph[target].operand(),
            _ => graph.initial_value(target, Field::ClosureData)?,
        };
        graph.as_constant(literal)?.cast().map(Callee::AnyClosureOf)
    }

    /// The methods that a load by the receiver's shape has found.
    fn merged_callees(&self, target: Node) -> Option<Vec<Callee>> {
        let (phi, mut callees) = (&self.graph[target], Vec::new());
        for &value in Some(phi.values()).filter(|_| phi.op == Op::Phi(Rep::Tagged))? {
            let callee = self.evident_callee(value)?;
            callees.extend((!callees.contains(&callee)).then_some(callee));
        }
        (callees.len() <= MAX_KNOWN_TARGETS).then_some(callees)
    }

    pub(super) fn is_callee(&mut self, target: Node, callee: Callee) -> Node {
        let (test, expected) = match callee {
            Callee::Exactly(value) => (Op::SameBits, self.constant(value)),
            Callee::AnyClosureOf(function) => (Op::IsClosureOf, self.constant(function)),
        };
        self.pure(test, &[target, expected])
    }
}
