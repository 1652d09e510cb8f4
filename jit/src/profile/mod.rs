//! Where the time goes: samples of the running program, by function and by tier.
//!
//! ```
//! # use tiderace::Engine;
//! let mut engine = Engine::builder().diagnose(true).build();
//! let program = "function spin() { const end = Date.now() + 50; while (Date.now() < end); } spin()";
//! # if cfg!(target_os = "linux") {
//! let (outcome, profile) = engine.sample(|cx| cx.eval::<()>(program))?;
//! outcome?;
//! let spin = profile.functions.iter().find(|it| it.function == "spin").unwrap();
//! assert!(spin.total_share > 0.5);
//! # }
//! # Ok::<(), tiderace::Error>(())
//! ```

mod cpuprofile;
mod html;
mod recorder;
mod summary;

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use recorder::{CallTree, Recorder};
use serde::Serialize;

use crate::report::{Deoptimization, Megamorphic, Report, Site};
use crate::{Context, Error, ErrorKind, Result};

const VERSION: u32 = 1;
/// A sample costs some 20 µs in a virtual machine, with its signal.
const INTERVAL: Duration = Duration::from_millis(2);

/// Where an engine's thread has spent its time, from [`Context::sample`]. A share is a part of all
/// samples, from 0 to 1.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct TimeProfile {
    version: u32,
    /// Milliseconds from the start of the sampling to its end.
    pub duration_ms: f64,
    /// How many samples were taken.
    pub samples: u64,
    /// How many more had no room, because the program ran for minutes without a collection.
    pub lost_samples: u64,
    /// The time of all functions that are written in JavaScript.
    pub tiers: TierShares,
    /// All that was on the stack in a sample, by falling self share.
    pub functions: Vec<FunctionTime>,
    /// What the JIT had done when the sampling ended.
    #[serde(skip)]
    pub report: Report,
    #[serde(skip)]
    tree: CallTree,
}

/// The time of one function, or of one activity of the engine.
#[derive(Clone, Debug, Serialize)]
#[non_exhaustive]
pub struct FunctionTime {
    /// Its name. That of an activity is in parentheses.
    pub function: String,
    /// What it is.
    pub kind: TimeKind,
    /// The source that has it. It is empty, and the line and the column are 0, unless it is the
    /// program's own.
    pub file: String,
    /// Where it starts.
    pub line: u32,
    /// Counted in characters, from 1.
    pub column: u32,
    /// The time in its own code, inlined or not, and in the runtime on its behalf.
    pub self_share: f64,
    /// With the time of all that it calls.
    pub total_share: f64,
    /// Its self share, by tier.
    pub tiers: TierShares,
    /// The part of its self share in which it was inlined.
    pub inlined_share: f64,
    /// Its self share by line, in their order.
    pub lines: Vec<LineTime>,
    /// Its calls that optimized code still makes, the busiest first. Each has the
    /// [calls](Site::calls) of all its copies.
    pub refused_calls: Vec<Site>,
    /// Its megamorphic accesses, the busiest first.
    pub megamorphic: Vec<Megamorphic>,
    /// The deoptimizations in it, the most frequent first.
    pub deoptimizations: Vec<Deoptimization>,
    /// The heaviest decision about each target of each of its sites.
    #[serde(skip)]
    decisions: Vec<Site>,
    #[serde(skip)]
    text: Option<recorder::Text>,
}

/// What time is spent on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "lowercase")]
#[non_exhaustive]
pub enum TimeKind {
    /// A function of the program.
    JavaScript,
    /// A built-in, or a host function.
    Builtin,
    /// The garbage collector.
    Collector,
    /// Parsing.
    Parser,
    /// Compiling, as far as the engine's own thread does it.
    Compiler,
    /// Waiting for a compile thread.
    Waiting,
    /// What has no frame, such as the host's code between two calls into the engine.
    Other,
}

/// A share, split by tier.
#[derive(Clone, Copy, Debug, Default, Serialize)]
#[non_exhaustive]
pub struct TierShares {
    /// In the interpreter.
    pub interpreter: f64,
    /// In quick code.
    pub quick: f64,
    /// In optimized code.
    pub optimizing: f64,
}

/// The time of one line of a function.
#[derive(Clone, Copy, Debug, Serialize)]
#[non_exhaustive]
pub struct LineTime {
    /// The first line of the source is 1.
    pub line: u32,
    /// Its self share.
    pub share: f64,
}

impl Context {
    /// Runs `work`, and samples this thread's stack every 2 ms meanwhile. That changes
    /// no decision. The engine must have been built with [`diagnose`](crate::EngineBuilder::diagnose).
    ///
    /// It needs Linux, and installs a handler for `SIGPROF`, which stays. It is an error of kind
    /// [`ErrorKind::Invalid`] if another profiler has one.
    pub fn sample<R>(&mut self, work: impl FnOnce(&mut Context) -> R) -> Result<(R, TimeProfile)> {
        let refusal = |cause: String| {
            Error::of_kind(ErrorKind::Invalid, format!("cannot take samples: {cause}"))
        };
        if !self.vm().diagnoses {
            return Err(refusal(
                "the engine was built without `diagnose`".to_owned(),
            ));
        }
        let recorder = Rc::new(RefCell::new(Recorder::new()));
        let sink = recorder.clone();
        let began = Instant::now();
        let sampled = self.vm_mut().sample(
            INTERVAL,
            Box::new(move |sample| sink.borrow_mut().add(sample)),
            |vm| work(Context::of(vm)),
        );
        let (result, lost_samples) = sampled.map_err(|error| refusal(error.to_string()))?;

        let duration = began.elapsed();
        let profile = summary::summarize(&recorder.borrow(), self.report(), duration, lost_samples);
        Ok((result, profile))
    }
}

impl TimeProfile {
    /// What `tiderace profile --format json` writes.
    pub fn to_json(&self) -> String {
        serde_json::to_string_pretty(self).expect("a profile has only string keys") + "\n"
    }

    /// The time of all functions of one kind.
    pub fn share_of(&self, kind: TimeKind) -> f64 {
        let of_kind = self
            .functions
            .iter()
            .filter(|function| function.kind == kind);
        of_kind.fold(0.0, |sum, function| sum + function.self_share)
    }
}
