//! Inlining. `policy` decides, without a graph; `inliner` finds the sites and asks it; `splice` does the surgery.

mod decision;
mod options;

pub use decision::{Decision, Reason, SiteKind};
pub use options::{InlineOptions, InlinePolicy, SitePattern};
