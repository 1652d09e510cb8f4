//! The sea of nodes: its operators, the AST graph builder, the inliner, the passes and the scheduler.
//!
//! This crate is internal to Tiderace and has no stable API: depend on `tiderace` instead.

mod frequency;
pub mod inlining;

pub use frequency::CallFrequency;
