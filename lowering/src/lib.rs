//! Turns a graph into Cranelift IR and machine code for a target. It does not know when code is
//! compiled or installed.
//!
//! Checks and slow paths get their control flow here, so that the graph stays small. The code has
//! no relocations: it holds the absolute addresses that it is given.
//!
//! This crate is internal to Tiderace and has no stable API: depend on `tiderace` instead.

mod call;
mod condition;
mod emit;
mod entry;
pub mod exit;
mod function;
mod memory;
mod number;
mod target;

pub use entry::slow_path_thunk;
pub use function::{Lowered, lower};
pub use target::{MachineCode, Target};

/// What the code refers to outside the heap.
#[derive(Clone, Copy, Default)]
pub struct Addresses {
    pub vm: usize,
    /// A byte that is not zero when the program is to stop.
    pub interrupt: usize,
    /// The `NativeCode` cell of this compilation.
    pub code: usize,
    /// A byte that is zero once the code is invalid.
    pub validity: usize,
    /// The code of [`slow_path_thunk`].
    pub slow_path: usize,
    /// `extern "C" fn(vm, code, exit: u64, values: *const u64) -> Value`: see [`exit`].
    pub deoptimize: usize,
    /// A `u64` that each guard counts down. The one that reaches zero fails.
    pub stress_countdown: Option<usize>,
}
