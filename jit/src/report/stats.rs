//! An engine's totals.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::Serialize;
use tiderace_runtime::Vm;

use crate::compiler::totals::{JitStats, TierStats};

/// An engine's totals, from [`Context::stats`](crate::Context::stats).
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct Stats {
    /// Optimizing compilations that were installed. The fields without `quick` in their names count
    /// that tier alone.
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
    /// Quick compilations that were installed.
    pub quick_compiled: u64,
    /// Those among them that are entered at a loop.
    pub quick_osr: u64,
    /// Times that quick code went back to the interpreter, other than for better code.
    pub quick_deopts: u64,
    /// Quick compilations that were refused.
    pub quick_bailouts: u64,
    /// The quick tier's machine code.
    pub quick_code_bytes: u64,
    /// Milliseconds of the quick tier's compiling, on any thread.
    pub quick_compile_ms: f64,
    /// The same, for each phase.
    pub quick_phase_ms: BTreeMap<String, f64>,
    /// Regular expressions that got machine code. Latin-1 and two-byte input count separately.
    pub regexp_compiled: u64,
    /// Their machine code.
    pub regexp_code_bytes: u64,
    /// Milliseconds of compiling them.
    pub regexp_compile_ms: f64,
    /// Profiles that call sites gave their callees.
    pub caller_profiles: u64,
    /// Garbage collections.
    pub collections: u64,
    /// Milliseconds of collecting.
    pub gc_ms: f64,
    /// Milliseconds of the longest collection.
    pub longest_pause_ms: f64,
}

impl Stats {
    /// What `tiderace run --stats` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("the totals have only string keys") + "\n"
    }

    pub(crate) fn new(vm: &Vm, jit: &JitStats) -> Stats {
        let JitStats {
            quick, optimizing, ..
        } = jit;
        Stats {
            compiled: optimizing.compiled,
            osr: optimizing.osr,
            inlined: optimizing.inlined,
            deopts: optimizing.deopts,
            bailouts: optimizing.bailouts,
            calls_interpreted: vm.calls_interpreted,
            code_bytes: optimizing.code_bytes,
            compile_ms: compile_ms(optimizing),
            phase_ms: phase_ms(optimizing),
            quick_compiled: quick.compiled,
            quick_osr: quick.osr,
            quick_deopts: quick.deopts,
            quick_bailouts: quick.bailouts,
            quick_code_bytes: quick.code_bytes,
            quick_compile_ms: compile_ms(quick),
            quick_phase_ms: phase_ms(quick),
            regexp_compiled: jit.regexp.compiled,
            regexp_code_bytes: jit.regexp.code_bytes,
            regexp_compile_ms: milliseconds(jit.regexp.time),
            wait_ms: milliseconds(jit.time_waiting),
            caller_profiles: vm.private_profiles.count.into(),
            collections: vm.heap.collections,
            gc_ms: milliseconds(vm.heap.time_collecting),
            longest_pause_ms: milliseconds(vm.heap.longest_pause),
        }
    }
}

fn milliseconds(time: Duration) -> f64 {
    time.as_micros() as f64 / 1000.0
}

fn compile_ms(tier: &TierStats) -> f64 {
    milliseconds(tier.phase_times.iter().map(|&(_, time)| time).sum())
}

fn phase_ms(tier: &TierStats) -> BTreeMap<String, f64> {
    let phases = tier.phase_times.iter();
    phases
        .map(|&(name, time)| (name.to_owned(), milliseconds(time)))
        .collect()
}
