//! An engine's totals.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tiderace_runtime::Vm;

use crate::compiler::totals::JitStats;

/// An engine's totals, from [`Context::stats`](crate::Context::stats).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Compilations that were installed.
    pub compiled: u64,
    /// Those among them that are entered at a loop.
    pub osr: u64,
    /// Functions that were inlined into them.
    pub inlined: u64,
    /// Times that compiled code went back to the interpreter.
    pub deopts: u64,
    /// Compilations that were refused.
    pub bailouts: u64,
    /// Calls that the interpreter ran.
    pub calls_interpreted: u64,
    /// The machine code that was made.
    pub code_bytes: u64,
    /// Milliseconds of compiling, on any thread.
    pub compile_ms: f64,
    /// The same, for each phase.
    pub phase_ms: BTreeMap<String, f64>,
    /// Milliseconds that the program stood still for code that was due, while the engine waited for
    /// a compile thread or compiled in its place.
    pub wait_ms: f64,
    /// Profiles that call sites gave their callees.
    pub caller_profiles: u64,
    /// Garbage collections.
    pub collections: u64,
    /// Milliseconds of collecting.
    pub gc_ms: f64,
}

impl Stats {
    /// What `tiderace run --stats` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the totals have only string keys") + "\n"
    }

    pub(crate) fn new(vm: &Vm, jit: &JitStats) -> Stats {
        let milliseconds = |time: Duration| time.as_micros() as f64 / 1000.0;
        Stats {
            compiled: jit.compiled,
            osr: jit.osr,
            inlined: jit.inlined,
            deopts: jit.deopts,
            bailouts: jit.bailouts,
            calls_interpreted: vm.calls_interpreted,
            code_bytes: jit.code_bytes,
            compile_ms: milliseconds(jit.phase_times.iter().map(|&(_, time)| time).sum()),
            phase_ms: jit
                .phase_times
                .iter()
                .map(|&(name, time)| (name.to_owned(), milliseconds(time)))
                .collect(),
            wait_ms: milliseconds(jit.time_waiting),
            caller_profiles: vm.private_profiles.count.into(),
            collections: vm.heap.collections,
            gc_ms: milliseconds(vm.heap.time_collecting),
        }
    }
}
