//! Inlining. `policy` decides, without a graph; `inliner` finds the sites and asks it; `splice`
//! does the surgery.

mod builtins;
mod decision;
mod inliner;
mod options;
mod policy;
mod size;
mod splice;
mod target;

pub use decision::{Decision, Reason, SiteKind};
pub(crate) use inliner::inline;
pub use options::{Advisor, InlineOptions, InlinePolicy, SitePattern};
