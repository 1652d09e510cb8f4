//! What the JIT has done.

use std::sync::Arc;
use std::time::{Duration, Instant};

use rustc_hash::FxHashMap;
use tiderace_frontend::tree::{FunctionTree, NodeId};
use tiderace_graph::inlining::Decision;
use tiderace_graph::ir::{ExitReason, Graph};
use tiderace_lowering::Addresses;
use tiderace_runtime::heap::Root;

/// The log keeps trees alive, so an engine that compiles for ever must forget.
const MAX_COMPILATIONS: usize = 20_000;
const MAX_COMPILATIONS_OF_ONE_FUNCTION: usize = 64;

#[derive(Default)]
pub(crate) struct Log {
    /// In the order in which they were started.
    pub compilations: Vec<CompilationRecord>,
    /// One for each place and reason, in the order of their first occurrence.
    pub deoptimizations: Vec<DeoptimizationRecord>,
    /// By the addresses of the two trees, the operation and the reason.
    pub(super) deoptimization_indices: FxHashMap<(usize, usize, NodeId, ExitReason), usize>,
    /// The functions that were refused, and why.
    pub bailouts: Vec<(Arc<FunctionTree>, String)>,
    /// How many compilations have been dropped from the log.
    pub forgotten: usize,
}

impl Log {
    pub(super) fn add_compilation(&mut self, record: CompilationRecord) {
        let is_same = |other: &CompilationRecord| Arc::ptr_eq(&other.function, &record.function);
        let mut earlier = (0..self.compilations.len()).rev().filter(|&index| is_same(&self.compilations[index]));
        if let Some(oldest) = earlier.nth(MAX_COMPILATIONS_OF_ONE_FUNCTION - 1) {
            self.compilations.remove(oldest);
            self.forgotten += 1;
        } else if self.compilations.len() == MAX_COMPILATIONS {
            *self = Log { forgotten: self.forgotten + MAX_COMPILATIONS, ..Log::default() };
        }
        self.compilations.push(record);
    }
}

pub(crate) struct CompilationRecord {
    pub function: Arc<FunctionTree>,
    /// The loop at which the code is entered.
    pub osr: Option<NodeId>,
    pub decisions: Vec<Decision>,
    pub snapshots: Option<Snapshots>,
}

/// The graphs of the phases that read the heap. The later ones follow from the last of these.
pub(crate) struct Snapshots {
    pub graphs: Vec<(&'static str, Graph)>,
    pub addresses: Addresses,
    /// Keeps alive the cells that the graphs name.
    pub(super) _cells: Root,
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
    /// By the engine, for the compile thread.
    pub time_waiting: Duration,
}

impl JitStats {
    pub(super) fn add_times(&mut self, stopwatch: &Stopwatch) {
        for &(phase, time) in &stopwatch.laps {
            match self.phase_times.iter_mut().find(|(name, _)| *name == phase) {
                Some((_, total)) => *total += time,
                None => self.phase_times.push((phase, time)),
            }
        }
    }
}

pub(super) struct Stopwatch {
    last: Instant,
    laps: Vec<(&'static str, Duration)>,
}

impl Stopwatch {
    pub fn start() -> Stopwatch {
        Stopwatch { last: Instant::now(), laps: Vec::new() }
    }

    pub fn lap(&mut self, phase: &'static str) {
        let began = std::mem::replace(&mut self.last, Instant::now());
        self.laps.push((phase, self.last - began));
    }
}
