//! When to compile, and how.

use tiderace_graph::inlining::InlineOptions;

#[derive(Clone, Debug)]
pub(crate) struct JitOptions {
    /// Calls and loop turns before a function is compiled. At 1, code that never ran is compiled
    /// generically.
    pub threshold: u32,
    /// Wait for each compilation, instead of running on until it is due.
    pub is_synchronous: bool,
    /// Compile what gets hot. Without it, only what is asked for is compiled.
    pub auto_optimize: bool,
    /// Fail every so many guards that run.
    pub stress_deopt: Option<u64>,
    /// Write a line to the error output for each compilation and deoptimization.
    pub trace: bool,
    /// Name each function for Linux perf.
    pub perf_map: bool,
    pub inlining: InlineOptions,
    pub has_per_caller_profiles: bool,
    pub disabled_passes: Vec<String>,
    /// The name of the functions whose graphs the log is to keep.
    pub inspected: Option<String>,
}

impl JitOptions {
    /// Whether functions are compiled before they have any feedback.
    pub fn is_eager(&self) -> bool {
        self.threshold <= 1
    }
}

impl Default for JitOptions {
    fn default() -> JitOptions {
        JitOptions {
            threshold: 1000,
            is_synchronous: false,
            auto_optimize: true,
            stress_deopt: None,
            trace: false,
            perf_map: false,
            inlining: InlineOptions::default(),
            has_per_caller_profiles: true,
            disabled_passes: Vec::new(),
            inspected: None,
        }
    }
}
