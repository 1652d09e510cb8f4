//! The decision about one target of one call site.

use std::fmt;

use std::str::FromStr;

use serde::{Deserialize, Serialize};
use tiderace_graph::inlining::{self as internal, Aliases, Decision, SitePattern};

use super::pattern::is_place;
use crate::{Error, ErrorKind, Position, Result, Source};

/// What became of one target of one call site in one compilation.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Site {
    /// What makes the call.
    pub kind: SiteKind,
    /// The names of the functions from the compiled one to the one that contains the site.
    pub path: Vec<String>,
    /// The target's name, if the site has a known target.
    pub callee: Option<String>,
    /// That of the callee's name, or else of the opening parenthesis.
    #[serde(flatten)]
    pub position: Position,
    /// How often the interpreter made this call. An accessor has no count.
    pub call_count: Option<u32>,
    /// How often the interpreter ran the function that contains the site.
    pub invocation_count: Option<u32>,
    /// The frequency of that function in this compilation, if it is known.
    pub caller_frequency: Option<f32>,
    /// How often the site runs for each run of the compiled function: `call_count /
    /// invocation_count * caller_frequency`, if it is known.
    pub frequency: Option<f32>,
    /// The callee's size, in operations.
    pub size: Option<u32>,
    /// Whether the call is gone from the compiled code.
    pub inlined: bool,
    /// Why.
    pub reason: Reason,
    /// The figure beside its limit, such as `size 4 <= 10`.
    #[serde(default)]
    pub detail: String,
    /// The flag that would change a refusal.
    pub flag: Option<String>,
    /// This target's part of the site's calls, from 0 to 1, if it made any.
    pub share: Option<f32>,
    /// The caller whose own profile of the containing function gave the counts. Without one, they
    /// are of all callers.
    pub profile_owner: Option<String>,
    /// About how often this call was made in the whole run, along this path. Unlike frequencies,
    /// these compare across compilations. Only an engine that
    /// [diagnoses](crate::EngineBuilder::diagnose) includes the runs of optimized code.
    #[serde(default)]
    pub calls: Option<u64>,
    /// The part of them that this compilation's code has made.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub calls_in_code: u64,
    /// The call as it is written, without spaces and perhaps cut short. Older reports have none.
    #[serde(default)]
    pub text: String,
    /// Whether `invocation_count` counts the resumptions of a generator or an async function.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub resumptions: bool,
    #[serde(skip)]
    source: Option<Source>,
    #[serde(skip)]
    pub(crate) aliases: Aliases,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

/// What makes a call.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum SiteKind {
    /// `f(x)`
    Call,
    /// `new F(x)` or `super(x)`
    Construct,
    /// Reading a property.
    Getter,
    /// Writing a property.
    Setter,
}

impl SiteKind {
    pub(crate) fn new(kind: internal::SiteKind) -> SiteKind {
        match kind {
            internal::SiteKind::Call => SiteKind::Call,
            internal::SiteKind::Construct => SiteKind::Construct,
            internal::SiteKind::Getter => SiteKind::Getter,
            internal::SiteKind::Setter => SiteKind::Setter,
        }
    }
}

impl Site {
    /// Whether `pattern`, which is `callee`, `root>caller>callee` or `FILE:LINE[:COLUMN]`, names
    /// this site.
    pub fn matches(&self, pattern: &str) -> bool {
        match SitePattern::parse(pattern) {
            SitePattern::Names(names) => {
                self.aliases
                    .is_site(&names, &self.path, self.callee.as_deref())
            }
            place @ SitePattern::Place { .. } => is_place(&place, &self.position),
        }
    }

    /// Whether the site has run, and the compiled code still makes the call.
    pub fn is_call_left(&self) -> bool {
        let is_replaced = self.detail == Decision::DONE_WITHOUT_A_CALL || self.is_handed_on();
        !self.inlined && !is_replaced && self.has_run()
    }

    pub(super) fn is_handed_on(&self) -> bool {
        [Decision::HANDED_TO_STEPS, Decision::HANDED_TO_TARGET].contains(&self.detail.as_str())
    }

    pub(super) fn has_run(&self) -> bool {
        !matches!(self.reason, Reason::NeverCalled | Reason::Unreachable)
    }

    /// The text of the site's line. A report that was read from JSON has none, and one may have
    /// none for a source that the script has dropped.
    pub fn source_line(&self) -> Option<&str> {
        self.source.as_ref()?.line(self.position.line)
    }

    pub(super) fn at(self, position: Position, text: String, source: Option<Source>) -> Site {
        Site {
            position,
            text,
            source,
            ..self
        }
    }

    /// [`Site::at`] completes it.
    pub(super) fn without_position(decision: Decision) -> Site {
        // An accessor goes by its property, which a native one's name has a word before.
        let prefix = match decision.kind {
            internal::SiteKind::Getter => "get ",
            internal::SiteKind::Setter => "set ",
            internal::SiteKind::Call | internal::SiteKind::Construct => "",
        };
        Site {
            kind: SiteKind::new(decision.kind),
            callee: decision
                .callee
                .as_deref()
                .map(|name| name.strip_prefix(prefix).unwrap_or(name).to_owned()),
            position: Position::blank(),
            calls: None,
            calls_in_code: 0,
            text: String::new(),
            resumptions: decision.counts_resumptions(),
            call_count: decision.call_count,
            invocation_count: decision.invocation_count,
            caller_frequency: decision.caller_frequency.value(),
            frequency: decision.frequency.value(),
            size: decision.size,
            inlined: decision.reason.is_inlined(),
            reason: Reason::new(decision.reason),
            flag: decision.flag.map(str::to_owned),
            share: decision.share(),
            profile_owner: decision
                .path
                .iter()
                .nth_back(1)
                .filter(|_| decision.is_per_caller)
                .cloned(),
            path: decision.path,
            detail: decision.detail,
            source: None,
            aliases: decision.aliases,
        }
    }
}

macro_rules! reasons {
    ($($(#[$doc:meta])* $variant:ident,)*) => {
        /// Why a call was inlined or not. The first that applies wins. It prints and parses as
        /// `too-large` and so on.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
        #[serde(rename_all = "kebab-case")]
        #[non_exhaustive]
        pub enum Reason { $($(#[$doc])* $variant),* }

        impl Reason {
            /// Every reason, in the order in which they are tried.
            pub const ALL: &[Reason] = &[$(Reason::$variant),*];

            fn new(reason: internal::Reason) -> Reason {
                match reason { $(internal::Reason::$variant => Reason::$variant),* }
            }

            fn name(self) -> &'static str {
                match self { $(Reason::$variant => internal::Reason::$variant.name()),* }
            }
        }
    };
}

reasons! {
    /// The site never ran.
    NeverCalled,
    /// The site was folded away.
    Unreachable,
    /// The site has too many targets.
    Megamorphic,
    /// Inlined: a built-in that became graph nodes.
    Builtin,
    /// The callee is not JavaScript.
    Native,
    /// The policy inlines nothing.
    Disabled,
    /// The user denied it.
    Denied,
    /// The callee or the call has a construct that cannot be inlined.
    Unsupported,
    /// The callee is already on the inline path.
    Recursive,
    /// The inline path is at its greatest depth.
    TooDeep,
    /// Inlined: the user forced it.
    Forced,
    /// The callee is over the size limit.
    TooLarge,
    /// The frequency is under the minimum.
    TooCold,
    /// Inlined: the callee is small.
    Small,
    /// Inlined: it won a share of the budget.
    Hot,
    /// Inlined: its frequency is unknown, and there was budget left.
    SpareBudget,
    /// Hotter calls took the budget.
    OverBudget,
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

impl FromStr for Reason {
    type Err = Error;

    fn from_str(name: &str) -> Result<Reason> {
        Reason::ALL
            .iter()
            .copied()
            .find(|reason| reason.name() == name)
            .ok_or_else(|| {
                let names: Vec<&str> = Reason::ALL.iter().map(|reason| reason.name()).collect();
                Error::of_kind(
                    ErrorKind::Invalid,
                    format!("`{name}` is no reason; they are {}", names.join(", ")),
                )
            })
    }
}
