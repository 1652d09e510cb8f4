//! Turns a scheduled graph into Cranelift IR and machine code for a target. It does not know when
//! code is compiled or installed.
//!
//! A check or a slow path is one node in the graph, and gets its control flow here, so that the
//! graph stays small. The code has no relocations: it holds the [`Addresses`] that it is given.
//!
//! | module | its job |
//! |---|---|
//! | `function` | walks the blocks, and keeps each node's value |
//! | `operator` | the one `match` that says how each operator is lowered: start here |
//! | `control`, `condition`, `number`, `memory`, `call`, `counting` | the instructions for each family |
//! | `adapter`, `entry`, `frame`, `slow_path`, [`exit`] | the ways into and out of the code |
//! | `diagnosis` | what code does only for reports and samples |
//! | `emit` | shorthands over Cranelift's builder, which know nothing of JavaScript |
//! | `quick` | the back end of the quick tier, which reads the same Cranelift IR |
//! | `regexp` | the program of a regular expression into machine code, with that back end's encoders |
//! | `target`, `listing` | Cranelift IR into machine code, or into assembly text |
//!
//! No layout is spelled out in this crate. Each offset, mask and tag comes from the type that owns
//! it in `tiderace_runtime`.
//!
//! This crate is internal to Tiderace and has no stable API: depend on `tiderace` instead.

mod adapter;
mod call;
mod condition;
mod control;
mod counting;
mod diagnosis;
mod emit;
mod entry;
pub mod exit;
mod frame;
mod function;
mod listing;
mod memory;
mod number;
mod operator;
mod quick;
mod regexp;
mod slow_path;
mod target;
#[cfg(test)]
mod tests;

pub use function::{BackEnd, Lowered, lower};
pub use regexp::{PatternArguments, PatternCode, PatternEntry};
pub use slow_path::slow_path_thunk;
pub use target::{Entries, MachineCode, Target};

/// What the code refers to outside the heap.
#[derive(Clone, Copy, Default)]
pub struct Addresses {
    pub vm: usize,
    /// The engine's `Interrupt`.
    pub interrupt: usize,
    /// The `NativeCode` cell of this compilation.
    pub code: usize,
    /// A byte that is zero once the code is invalid.
    pub validity: usize,
    /// The function's countdown of ticks.
    pub countdown: usize,
    /// The code's own counters, of 32 bits each.
    pub counters: usize,
    /// The code of [`slow_path_thunk`].
    pub slow_path: usize,
    /// The trampoline of `fn(vm, code, exit: u64, values: *const u64) -> Value`: see [`exit`].
    pub deoptimize: usize,
    /// A `u64` that each guard counts down. The guard that brings it to zero fails.
    pub stress_countdown: Option<usize>,
    /// The `u64`s in which code that is diagnosed counts its runs, and then the calls of each origin.
    pub tallies: Option<usize>,
}
