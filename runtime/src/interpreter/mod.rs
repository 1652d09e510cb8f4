//! The interpreter. One interpreted function calls the next without native recursion. Only the
//! interpreter counts calls and invocations.

mod dispatch;
mod frames;
mod operators;

pub(crate) use frames::interpret;
pub use frames::{RebuiltFrame, resume};
