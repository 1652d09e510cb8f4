//! Turns JavaScript source into the resolved tree, and the tree into bytecode. It does not know the heap.
//!
//! This crate is internal to Tiderace and has no stable API: depend on `tiderace` instead.

pub mod bytecode;
pub mod source;
pub mod text;
pub mod tree;
