//! The API's view of the JIT: compiling on request, and reading what it has done.

use tiderace_graph::inlining::InlinePolicy;
use tiderace_runtime::Vm;

use crate::compiler::Jit;
use crate::compiler::options::JitOptions;
use crate::report::{Compilation, Log, Report, Stats};
use crate::{Context, Error, ErrorKind, Function, Result};

pub(super) fn attach(vm: &mut Vm, options: JitOptions) {
    if options.has_per_caller_profiles && options.inlining.policy != InlinePolicy::None {
        // Code that never ran has no size, so a larger function may still be inlined.
        vm.private_profiles.max_size = options.inlining.max_size.saturating_mul(2).max(64);
    }
    vm.tiering = Some(Jit::new(options, vm.heap.max_bytes));
}

impl Context {
    /// Every compilation so far with its decisions, and every deoptimization.
    pub fn report(&self) -> Report {
        Jit::of(self.vm()).map_or_else(|| Log::new(0).report(), |jit| jit.log().report())
    }

    /// The engine's totals so far.
    pub fn stats(&self) -> Stats {
        Stats::new(
            self.vm(),
            &Jit::of(self.vm())
                .map(|jit| jit.stats().clone())
                .unwrap_or_default(),
        )
    }
}

impl Function {
    /// Compiles the function now, from the feedback that it has gathered, and returns the
    /// decisions.
    pub fn compile(&self, cx: &mut Context) -> Result<Compilation> {
        let refusal = |cause: String| Error::of_kind(ErrorKind::NotCompiled, cause);
        let closure = self.closure(cx)?;
        let jit = Jit::of(cx.vm()).ok_or_else(|| refusal("the JIT is off".to_owned()))?;
        let outcome = cx.enter(|vm| {
            let outcome = jit.compile_now(vm, closure);
            vm.poll()?;
            Ok(outcome)
        })?;
        outcome.map_err(refusal)
    }
}
