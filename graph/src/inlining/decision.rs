//! The record of what became of one target of one call site.

use std::sync::Arc;

use tiderace_frontend::source::Location;
use tiderace_frontend::tree::{CallSlot, FunctionTree, Node, NodeId, Op};

use crate::CallFrequency;

/// A compilation lists its decisions as an inline tree in pre-order: those of an inlined callee
/// follow the one that inlined it, and have a `path` that is one longer.
#[derive(Clone, Debug)]
pub struct Decision {
    pub kind: SiteKind,
    /// From the compiled function to the one that contains the site.
    pub path: Vec<String>,
    /// The function that contains the site, and the site's operation in it.
    pub function: Arc<FunctionTree>,
    pub operation: NodeId,
    pub callee: Option<String>,
    /// That of this target. An accessor has none.
    pub call_count: Option<u32>,
    pub invocation_count: Option<u32>,
    /// That of all the site's targets together.
    pub site_count: Option<u32>,
    /// The counts are from a profile that only the call of `function` on this path fills.
    pub is_per_caller: bool,
    pub caller_frequency: CallFrequency,
    pub frequency: CallFrequency,
    pub size: Option<u32>,
    pub reason: Reason,
    /// The figure beside its limit, such as `size 4 <= 10`.
    pub detail: String,
    /// The flag that would change a refusal.
    pub flag: Option<&'static str>,
}

impl Decision {
    pub(super) fn settle(
        &mut self,
        reason: Reason,
        detail: impl Into<String>,
        flag: Option<&'static str>,
    ) {
        (self.reason, self.detail, self.flag) = (reason, detail.into(), flag);
    }

    /// This target's part of the site's calls.
    pub fn share(&self) -> Option<f32> {
        let (own, all) = self
            .call_count
            .zip(self.site_count.filter(|&all| all > 0))?;
        Some((f64::from(own) / f64::from(all)) as f32)
    }

    /// About how much memory it takes. A script chooses how long the names are.
    pub fn bytes(&self) -> usize {
        let names = self.path.iter().chain(&self.callee);
        size_of::<Decision>()
            + names
                .map(|name| size_of::<String>() + name.len())
                .sum::<usize>()
    }

    pub fn location(&self) -> Location {
        self.function
            .source
            .location(self.function.position(self.operation))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SiteKind {
    Call,
    Construct,
    Getter,
    Setter,
}

impl SiteKind {
    /// The kind and the slot of a node that the source spells as a call or a `new`.
    pub fn of(node: Node) -> Option<(SiteKind, CallSlot)> {
        match node {
            Node::Op(
                Op::Call { slot, .. } | Op::CallMethod { slot, .. } | Op::CallSpread { slot, .. },
            ) => Some((SiteKind::Call, slot)),
            Node::Op(Op::Construct { slot, .. } | Op::ConstructSpread { slot, .. }) => {
                Some((SiteKind::Construct, slot))
            }
            _ => None,
        }
    }
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident $name:literal $is_inlined:literal,)*) => {
        /// In the order in which they are tried.
        #[derive(Clone, Copy, Debug, PartialEq, Eq)]
        pub enum Reason { $($(#[$doc])* $variant),* }

        impl Reason {
            pub const ALL: &[Reason] = &[$(Reason::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Reason::$variant => $name),* }
            }

            pub fn is_inlined(self) -> bool {
                match self { $(Reason::$variant => $is_inlined),* }
            }
        }
    };
}

reasons! {
    NeverCalled "never-called" false,
    /// Folded away.
    Unreachable "unreachable" false,
    Megamorphic "megamorphic" false,
    /// Replaced by graph nodes.
    Builtin "builtin" true,
    Native "native" false,
    Disabled "disabled" false,
    Denied "denied" false,
    Unsupported "unsupported" false,
    Recursive "recursive" false,
    TooDeep "too-deep" false,
    Forced "forced" true,
    TooLarge "too-large" false,
    TooCold "too-cold" false,
    Small "small" true,
    Hot "hot" true,
    /// Of unknown frequency, and there was room.
    SpareBudget "spare-budget" true,
    OverBudget "over-budget" false,
}
