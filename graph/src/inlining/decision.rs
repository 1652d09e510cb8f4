//! The record of what became of one target of one call site.
//!
//! It is both the policy's input and the reports' source, so a report shows the very figures that
//! decided. It holds nothing of the heap, and may outlive its compilation.

use std::sync::Arc;

use tiderace_frontend::tree::{CallSlot, Flavor, FunctionTree, Node, NodeId, Op};

use super::Aliases;
use crate::CallFrequency;
use crate::ir::FrameId;

/// A compilation lists its decisions as an inline tree in pre-order: those of an inlined callee
/// follow the one that inlined it, and have a `path` that is one longer.
#[derive(Clone, Debug)]
pub struct Decision {
    pub kind: SiteKind,
    /// From the compiled function to the one that contains the site.
    pub path: Vec<String>,
    /// The body that contains the site.
    pub frame: FrameId,
    /// The callee's body, if that was inlined.
    pub inlined_frame: Option<FrameId>,
    /// The function that contains the site, and the site's operation in it.
    pub function: Arc<FunctionTree>,
    pub operation: NodeId,
    /// None if the decision stands for no target, or for all those that are not listed.
    pub callee: Option<String>,
    pub aliases: Aliases,
    /// How often the site has called this target. The call of an accessor is not counted.
    pub call_count: Option<u32>,
    /// How often `function` has been called.
    pub invocation_count: Option<u32>,
    /// How often the site has called any target.
    pub site_count: Option<u32>,
    /// The counts are those of `function` when it is called along `path`, and not those of all its
    /// callers together.
    pub is_per_caller: bool,
    /// How often `function` runs for each run of the compiled function.
    pub caller_frequency: CallFrequency,
    /// `call_count / invocation_count * caller_frequency`.
    pub frequency: CallFrequency,
    /// The size of the callee, if the inliner came to measure it.
    pub size: Option<u32>,
    pub reason: Reason,
    /// The figure beside its limit, such as `size 4 <= 10`.
    pub detail: String,
    /// The flag that would change a refusal.
    pub flag: Option<&'static str>,
}

impl Decision {
    /// The details of a native function whose call is gone all the same.
    pub const DONE_WITHOUT_A_CALL: &str = "done without a call";
    pub const HANDED_TO_STEPS: &str = "its steps are JavaScript, and decided next";
    pub const HANDED_TO_TARGET: &str = "the call that it makes is decided next";

    /// Gives the decision a reason that no flag would change.
    pub(super) fn settle(&mut self, reason: Reason, detail: impl Into<String>) {
        self.reason = reason;
        self.detail = detail.into();
        self.flag = None;
    }

    /// Gives the decision a reason that `flag` would change.
    pub(super) fn refuse(&mut self, reason: Reason, detail: impl Into<String>, flag: &'static str) {
        self.settle(reason, detail);
        self.flag = Some(flag);
    }

    /// This target's part of the site's calls.
    pub fn share(&self) -> Option<f32> {
        let own = self.call_count?;
        let all = self.site_count?;
        if all == 0 {
            return None;
        }
        Some((f64::from(own) / f64::from(all)) as f32)
    }

    /// Whether `invocation_count` counts how often a generator or an async function was resumed.
    pub fn counts_resumptions(&self) -> bool {
        is_resumable(&self.function)
    }

    /// About how much memory it takes. A script chooses how long the names are.
    pub fn bytes(&self) -> usize {
        let names = self.path.iter().chain(&self.callee);
        let name_bytes: usize = names.map(|name| size_of::<String>() + name.len()).sum();
        size_of::<Decision>() + name_bytes + self.aliases.bytes()
    }
}

/// An async function without an `await` is not: it is only called.
pub(super) fn is_resumable(tree: &FunctionTree) -> bool {
    let restores = |node: &Node| matches!(node, Node::Op(Op::Restore { .. }));
    tree.flavor != Flavor::Plain && tree.nodes.iter().any(restores)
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

/// A row is the variant, its name in reports, and whether the call is then gone from the graph.
macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident $name:literal $is_inlined:literal,)*) => {
        /// Why a target was inlined or not. The reasons are in the order in which they are tried.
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
    /// The site's count is 0.
    NeverCalled "never-called" false,
    /// The call has run, but in this graph it was folded away.
    Unreachable "unreachable" false,
    /// It stands for the targets that the site had too many of to count.
    Megamorphic "megamorphic" false,
    /// A native function that was replaced by graph nodes.
    Builtin "builtin" true,
    /// Any other native function.
    Native "native" false,
    /// The policy is `None`.
    Disabled "disabled" false,
    Denied "denied" false,
    /// The inliner cannot do it, as for a generator.
    Unsupported "unsupported" false,
    Recursive "recursive" false,
    TooDeep "too-deep" false,
    Forced "forced" true,
    TooLarge "too-large" false,
    TooCold "too-cold" false,
    Small "small" true,
    /// Its turn in the queue came while there was budget for it.
    Hot "hot" true,
    /// Its frequency is unknown, so it was last in the queue, and there was still budget.
    SpareBudget "spare-budget" true,
    OverBudget "over-budget" false,
}
