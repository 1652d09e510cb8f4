//! Runs one program in the interpreter and in one mode of the JIT, and compares what they print.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use tiderace::report::Stats;
use tiderace::{Engine, EngineBuilder, ErrorKind, Source, Tier};

/// A program that the interpreter needs longer for is skipped.
const INTERPRETED_TIME: Duration = Duration::from_secs(1);
pub const COMPILED_TIME: Duration = Duration::from_secs(30);
/// The same for memory. A string that doubles in a loop is the usual cause.
const INTERPRETED_HEAP: usize = 16 << 20;

#[derive(Clone, Copy, Serialize, Deserialize, ValueEnum)]
pub enum Mode {
    /// Compiles everything at its first call
    Eager,
    /// Compiles after a few calls, so it speculates on little
    Early,
    /// Compiles at the end of the warm-up
    Warm,
    /// Compiles on another thread
    Background,
    /// Fails guards that hold
    StressDeopt,
    /// Collects garbage all the time
    StressGc,
    /// The quick tier alone, for everything at its first call
    QuickEager,
    /// The quick tier alone, after a few calls
    Quick,
    /// The quick tier after a few calls, and the optimizing one at the end of the warm-up
    Mixed,
    /// Both tiers, with guards that fail although they hold
    MixedStressDeopt,
    /// Both tiers on other threads, with garbage collected all the time
    MixedStressGc,
}

#[derive(Default)]
struct Settings {
    quick_threshold: Option<u32>,
    /// Without it, the quick tier is the highest.
    jit_threshold: Option<u32>,
    stress_deopt: Option<u64>,
    stress_gc: Option<u64>,
    is_in_background: bool,
}

impl Mode {
    fn settings(self) -> Settings {
        let tiers = |quick_threshold, jit_threshold| Settings {
            quick_threshold,
            jit_threshold,
            ..Settings::default()
        };
        match self {
            Mode::Eager => tiers(None, Some(1)),
            Mode::Early => tiers(None, Some(6)),
            Mode::Warm => tiers(None, Some(25)),
            Mode::Background => Settings {
                is_in_background: true,
                ..tiers(None, Some(6))
            },
            Mode::StressDeopt => Settings {
                stress_deopt: Some(97),
                ..tiers(None, Some(12))
            },
            Mode::StressGc => Settings {
                stress_gc: Some(53),
                ..tiers(None, Some(12))
            },
            Mode::QuickEager => tiers(Some(1), None),
            Mode::Quick => tiers(Some(6), None),
            Mode::Mixed => tiers(Some(3), Some(25)),
            Mode::MixedStressDeopt => Settings {
                stress_deopt: Some(97),
                ..tiers(Some(4), Some(40))
            },
            Mode::MixedStressGc => Settings {
                stress_gc: Some(53),
                is_in_background: true,
                ..tiers(Some(4), Some(40))
            },
        }
    }

    fn builder(self) -> EngineBuilder {
        let settings = self.settings();
        let mut builder = Engine::builder().sync_compile(!settings.is_in_background);
        builder = match settings.jit_threshold {
            Some(count) => builder.jit_threshold(count),
            None => builder.max_tier(Tier::Quick),
        };
        if let Some(count) = settings.quick_threshold {
            builder = builder.quick_threshold(count);
        }
        if let Some(interval) = settings.stress_deopt {
            builder = builder.stress_deopt(interval);
        }
        if let Some(interval) = settings.stress_gc {
            builder = builder.stress_gc(interval);
        }
        builder
    }

    /// The same for the `tiderace` command.
    pub fn flags(self) -> String {
        let settings = self.settings();
        let mut flags = "--allow-natives-syntax".to_owned();
        match settings.jit_threshold {
            Some(count) => flags += &format!(" --jit-threshold {count}"),
            None => flags += " --max-tier quick",
        }
        if let Some(count) = settings.quick_threshold {
            flags += &format!(" --quick-threshold {count}");
        }
        if !settings.is_in_background {
            flags += " --sync-compile";
        }
        if let Some(interval) = settings.stress_deopt {
            flags += &format!(" --stress-deopt {interval}");
        }
        if let Some(interval) = settings.stress_gc {
            flags += &format!(" --stress-gc {interval}");
        }
        flags
    }
}

#[derive(Serialize, Deserialize)]
pub enum Verdict {
    Same(Coverage),
    /// The interpreter met a limit.
    Skipped,
    /// Only shrinking makes such a program.
    Invalid(String),
    Different {
        line: usize,
        expected: String,
        actual: String,
    },
    Crashed(String),
}

/// For each of [`COVERAGE_NAMES`], whether it happened. The first three and the last are of either
/// tier.
pub type Coverage = [bool; COVERAGE_NAMES.len()];

pub const COVERAGE_NAMES: [&str; 7] = [
    "compiled",
    "entered at a loop",
    "deoptimized",
    "had quick code",
    "had optimized code",
    "inlined",
    "refused",
];

pub fn judge(program: &str, mode: Mode) -> Verdict {
    let interpreter = Engine::builder()
        .jit(false)
        .timeout(INTERPRETED_TIME)
        .max_heap(INTERPRETED_HEAP);
    let expected = match run(interpreter, program) {
        (_, _, Some(error)) if error.kind() == ErrorKind::Syntax => {
            return Verdict::Invalid(error.to_string());
        }
        (_, _, Some(error))
            if matches!(error.kind(), ErrorKind::Timeout | ErrorKind::HeapLimit) =>
        {
            return Verdict::Skipped;
        }
        (printed, ..) => printed,
    };
    let (actual, stats, _) = run(
        mode.builder()
            .timeout(COMPILED_TIME)
            .max_heap(16 * INTERPRETED_HEAP),
        program,
    );
    if actual == expected {
        let counts = [
            stats.compiled + stats.quick_compiled,
            stats.osr + stats.quick_osr,
            stats.deopts + stats.quick_deopts,
            stats.quick_compiled,
            stats.compiled,
            stats.inlined,
            stats.bailouts + stats.quick_bailouts,
        ];
        return Verdict::Same(counts.map(|count| count > 0));
    }
    let line = expected
        .lines()
        .zip(actual.lines())
        .take_while(|(expected, actual)| expected == actual)
        .count();
    let [expected, actual] = [expected, actual].map(|text| {
        text.lines()
            .nth(line)
            .unwrap_or("(nothing)")
            .chars()
            .take(200)
            .collect()
    });
    Verdict::Different {
        line: line + 1,
        expected,
        actual,
    }
}

/// What it printed, which ends with its error if it had one.
fn run(builder: EngineBuilder, program: &str) -> (String, Stats, Option<tiderace::Error>) {
    let mut output = Output::default();
    let mut engine = builder
        .allow_natives_syntax(true)
        .output(output.clone())
        .build();
    let error = engine
        .eval::<()>(Source::new("generated.js", program))
        .and_then(|()| engine.run_jobs())
        .err();
    if let Some(error) = &error {
        writeln!(
            output,
            "uncaught {}",
            error
                .name()
                .map_or_else(|| error.to_string(), str::to_owned)
        )
        .ok();
    }
    let printed = String::from_utf8_lossy(&output.0.lock().expect("no writer panics")).into_owned();
    (printed, engine.stats(), error)
}

#[derive(Clone, Default)]
struct Output(Arc<Mutex<Vec<u8>>>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().expect("no writer panics").write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
