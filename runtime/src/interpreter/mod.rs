//! The interpreter. One interpreted function calls the next without native recursion.

mod dispatch;
mod frames;
mod loop_entry;
mod operators;
mod registers;
mod suspension;

pub(crate) use frames::{IDLE_COUNTDOWN, INTERPRET, interpret_with};
pub use frames::{RebuiltFrame, resume};
