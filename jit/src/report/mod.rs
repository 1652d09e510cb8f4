//! What the JIT knew and what it decided, as data.
//!
//! A [`Report`] holds no address and no time, so equal runs give equal reports.

mod diff;
mod log;
mod profile;
mod site;
mod spot;
mod stats;

use std::collections::HashSet;

pub use diff::{Change, ChangeKind};
pub(crate) use log::{Log, Occasion};
pub use profile::{Profile, SiteProfile, TargetProfile};
use serde::{Deserialize, Serialize};
pub use site::{Reason, Site, SiteKind};
pub use stats::Stats;

use crate::{Error, ErrorKind, Position, Result};

const VERSION: u32 = 1;

/// All that the JIT has done in one engine, from [`Context::report`](crate::Context::report).
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Report {
    version: u32,
    /// In the order in which they were started. A function that was deoptimized may have several.
    pub compilations: Vec<Compilation>,
    /// One for each place and reason.
    #[serde(default)]
    pub deoptimizations: Vec<Deoptimization>,
    /// The functions that the JIT refused to compile, and that stay interpreted.
    #[serde(default)]
    pub bailouts: Vec<Bailout>,
    /// How many compilations are missing. An engine remembers the last 64 of each function, and
    /// starts afresh after 20,000 in all, or when they take 256 MiB or a quarter of the heap limit.
    #[serde(default)]
    pub forgotten: usize,
}

/// One compilation of one function.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Compilation {
    /// The function's name, or `<anonymous>` or `<script>`.
    pub function: String,
    /// Where the function starts.
    #[serde(flatten)]
    pub position: Position,
    /// Whether the code is entered at a loop, by on-stack replacement.
    pub osr: bool,
    /// Whether it comes from [`Context::decide_now`](crate::Context::decide_now), and made no code.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub at_exit: bool,
    /// One for each target of each call site. Those of an inlined callee follow it, with a path
    /// that is one longer.
    pub sites: Vec<Site>,
}

/// An assumption of compiled code that failed.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Deoptimization {
    /// The function that was compiled.
    pub root: String,
    /// The function, perhaps an inlined one, that contains the position.
    pub function: String,
    /// The operation that made the assumption.
    #[serde(flatten)]
    pub position: Position,
    /// What failed.
    pub reason: String,
    /// How often.
    pub count: u64,
}

/// A function that the JIT refused.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Bailout {
    /// The function's name.
    pub function: String,
    /// Where it starts.
    #[serde(flatten)]
    pub position: Position,
    /// Why it was refused.
    pub reason: String,
}

impl Report {
    /// What `tiderace explain --format json` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a report has only string keys") + "\n"
    }

    /// Reads what [`to_json`](Report::to_json) wrote. Another version is an error of kind
    /// [`ErrorKind::Invalid`].
    pub fn from_json(text: &str) -> Result<Report> {
        #[derive(Deserialize)]
        struct Header {
            version: serde_json::Value,
        }
        let malformed = |error| {
            Error::of_kind(
                ErrorKind::Invalid,
                format!("not a report of `explain`: {error}"),
            )
        };
        let Header { version } = serde_json::from_str(text).map_err(malformed)?;
        if version != VERSION {
            let message =
                format!("the report has version {version}, and only version {VERSION} is known");
            return Err(Error::of_kind(ErrorKind::Invalid, message));
        }
        serde_json::from_str(text).map_err(malformed)
    }

    /// The last compilation of each function, the latest first.
    pub fn latest(&self) -> impl Iterator<Item = &Compilation> {
        let mut seen = HashSet::new();
        self.compilations
            .iter()
            .rev()
            .filter(move |it| seen.insert((&it.function, &it.position)))
    }

    /// The calls that run and were not inlined in the [latest](Report::latest) compilations, the
    /// most frequent first. A site that several compilations share is listed once.
    pub fn hottest_not_inlined(&self) -> Vec<&Site> {
        let is_left = |site: &&Site| {
            !site.inlined && !matches!(site.reason, Reason::NeverCalled | Reason::Unreachable)
        };
        let mut sites: Vec<&Site> = self
            .latest()
            .flat_map(|it| &it.sites)
            .filter(is_left)
            .collect();
        sites.sort_by(|a, b| {
            b.frequency
                .unwrap_or(-1.0)
                .total_cmp(&a.frequency.unwrap_or(-1.0))
        });
        let mut seen = HashSet::new();
        sites.retain(|&site| seen.insert((&site.position, &site.callee)));
        sites
    }
}

impl Compilation {
    /// The sites that were inlined.
    pub fn inlined(&self) -> impl Iterator<Item = &Site> {
        self.sites.iter().filter(|site| site.inlined)
    }

    /// The sites of the compiled function itself, each with those below it.
    pub fn tree(&self) -> InlineTree<'_> {
        InlineTree(&self.sites)
    }
}

/// Iterates over the sites of one function in a [`Compilation`], giving each with the sites of its
/// inlined callee.
#[derive(Clone, Debug, Default)]
pub struct InlineTree<'a>(&'a [Site]);

impl<'a> InlineTree<'a> {
    /// The sites that are left, at every depth.
    pub fn sites(&self) -> &'a [Site] {
        self.0
    }
}

impl<'a> Iterator for InlineTree<'a> {
    type Item = (&'a Site, InlineTree<'a>);

    fn next(&mut self) -> Option<Self::Item> {
        let (site, rest) = self.0.split_first()?;
        let below;
        (below, self.0) = rest.split_at(
            rest.iter()
                .take_while(|it| it.path.len() > site.path.len())
                .count(),
        );
        Some((site, InlineTree(below)))
    }
}
