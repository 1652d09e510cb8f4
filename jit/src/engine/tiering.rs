//! The API's view of the JIT: compiling on request, and reading what it has done.

use tiderace_runtime::Vm;

use crate::compiler::log::{JitStats, Log};
use crate::compiler::options::JitOptions;
use crate::report::{Compilation, Report, Stats};
use crate::{Context, Error, ErrorKind, Function, Result};

/// No compiler is linked in yet, so the options have nothing to steer.
pub(super) fn attach(_: &mut Vm, options: JitOptions) {
    let JitOptions { threshold, is_synchronous, auto_optimize, stress_deopt, trace, inlining } = options;
    drop((threshold, is_synchronous, auto_optimize, stress_deopt, trace, inlining));
}

impl Context {
    /// Every compilation so far with its decisions, and every deoptimization.
    pub fn report(&self) -> Report {
        Report::new(&Log::default())
    }

    /// The engine's totals so far.
    pub fn stats(&self) -> Stats {
        Stats::new(self.vm(), &JitStats::default())
    }
}

impl Function {
    /// Compiles the function now, from the feedback that it has gathered, and returns the decisions.
    pub fn compile(&self, cx: &mut Context) -> Result<Compilation> {
        self.closure(cx)?;
        Err(Error::of_kind(ErrorKind::NotCompiled, "the JIT is off".to_owned()))
    }
}
