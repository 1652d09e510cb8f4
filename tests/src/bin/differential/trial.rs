//! Runs one program in the interpreter and in one mode of the JIT, and compares what they print.

use std::io::{self, Write};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};
use tiderace::report::Stats;
use tiderace::{Engine, EngineBuilder, ErrorKind, Source};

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
}

impl Mode {
    /// The threshold, and the intervals of the two stresses.
    fn settings(self) -> (u32, Option<u64>, Option<u64>) {
        match self {
            Mode::Eager => (1, None, None),
            Mode::Early | Mode::Background => (6, None, None),
            Mode::Warm => (25, None, None),
            Mode::StressDeopt => (12, Some(97), None),
            Mode::StressGc => (12, None, Some(53)),
        }
    }

    fn is_synchronous(self) -> bool {
        !matches!(self, Mode::Background)
    }

    fn builder(self) -> EngineBuilder {
        let (threshold, deopt, gc) = self.settings();
        let builder = Engine::builder()
            .jit_threshold(threshold)
            .sync_compile(self.is_synchronous());
        gc.into_iter().fold(
            deopt.into_iter().fold(builder, EngineBuilder::stress_deopt),
            EngineBuilder::stress_gc,
        )
    }

    /// The same for the `tiderace` command.
    pub fn flags(self) -> String {
        let (threshold, deopt, gc) = self.settings();
        let flags = [
            Some(format!(
                "--allow-natives-syntax --jit-threshold {threshold}"
            )),
            self.is_synchronous().then(|| "--sync-compile".to_owned()),
            deopt.map(|interval| format!("--stress-deopt {interval}")),
            gc.map(|interval| format!("--stress-gc {interval}")),
        ];
        Vec::from_iter(flags.into_iter().flatten()).join(" ")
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

/// Whether the JIT compiled, entered a loop, inlined, deoptimized and refused a function.
pub type Coverage = [bool; 5];

pub const COVERAGE_NAMES: [&str; 5] = [
    "compiled",
    "entered at a loop",
    "inlined",
    "deoptimized",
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
            stats.compiled,
            stats.osr,
            stats.inlined,
            stats.deopts,
            stats.bailouts,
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
