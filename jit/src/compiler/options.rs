//! When to compile, and how.

use tiderace_graph::inlining::InlineOptions;

#[derive(Clone, Debug)]
pub(crate) struct JitOptions {
    /// Calls and loop turns before a function is compiled. At 1, code that never ran is compiled generically.
    pub threshold: u32,
    pub is_synchronous: bool,
    pub auto_optimize: bool,
    /// Fail every so many guards that run.
    pub stress_deopt: Option<u64>,
    /// Write a line to the error output for each compilation and deoptimization.
    pub trace: bool,
    pub inlining: InlineOptions,
}

impl Default for JitOptions {
    fn default() -> JitOptions {
        JitOptions {
            threshold: 1000,
            is_synchronous: false,
            auto_optimize: true,
            stress_deopt: None,
            trace: false,
            inlining: InlineOptions::default(),
        }
    }
}
