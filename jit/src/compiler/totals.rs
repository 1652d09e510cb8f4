//! The JIT's running totals, and the stopwatch that times its phases.

use std::time::{Duration, Instant};

use tiderace_runtime::tiering::Tier;

#[derive(Clone, Default)]
pub(crate) struct JitStats {
    pub quick: TierStats,
    pub optimizing: TierStats,
    pub regexp: PatternStats,
    /// How long the engine has waited for a compile thread.
    pub time_waiting: Duration,
}

#[derive(Clone, Default)]
pub(crate) struct TierStats {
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

#[derive(Clone, Default)]
pub(crate) struct PatternStats {
    pub compiled: u64,
    pub code_bytes: u64,
    pub time: Duration,
}

impl JitStats {
    pub(super) fn of(&mut self, tier: Tier) -> &mut TierStats {
        match tier {
            Tier::Quick => &mut self.quick,
            Tier::Optimizing => &mut self.optimizing,
        }
    }
}

impl TierStats {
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
        Stopwatch {
            last: Instant::now(),
            laps: Vec::new(),
        }
    }

    /// Gives `phase` the time since the previous lap.
    pub fn lap(&mut self, phase: &'static str) {
        let began = std::mem::replace(&mut self.last, Instant::now());
        self.laps.push((phase, self.last - began));
    }
}
