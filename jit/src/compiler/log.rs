//! What the JIT has done.

use std::sync::Arc;
use std::time::Duration;

use tiderace_frontend::tree::{FunctionTree, NodeId};
use tiderace_graph::inlining::Decision;

#[derive(Default)]
pub(crate) struct Log {
    /// In the order in which they were started.
    pub compilations: Vec<CompilationRecord>,
    /// One for each place and reason, in the order of their first occurrence.
    pub deoptimizations: Vec<DeoptimizationRecord>,
    /// The functions that were refused, and why.
    pub bailouts: Vec<(Arc<FunctionTree>, String)>,
}

pub(crate) struct CompilationRecord {
    pub function: Arc<FunctionTree>,
    /// The loop at which the code is entered.
    pub osr: Option<NodeId>,
    pub decisions: Vec<Decision>,
}

pub(crate) struct DeoptimizationRecord {
    /// The function that was compiled.
    pub root: Arc<FunctionTree>,
    /// The function, perhaps an inlined one, and the operation whose assumption failed.
    pub function: Arc<FunctionTree>,
    pub operation: NodeId,
    pub reason: &'static str,
    pub count: u64,
}

#[derive(Clone, Default)]
pub(crate) struct JitStats {
    /// Compilations that were installed, those for loops included.
    pub compiled: u64,
    pub osr: u64,
    /// Functions that were inlined into them.
    pub inlined: u64,
    pub deopts: u64,
    pub bailouts: u64,
    pub code_bytes: u64,
    /// Each phase by name, in their order.
    pub phase_times: Vec<(&'static str, Duration)>,
}
