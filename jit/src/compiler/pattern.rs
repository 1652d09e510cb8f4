//! Regular expressions as machine code: compiles one when the library asks, and calls it.
//!
//! This takes microseconds, so it is done at once on the engine's thread. It neither reads nor moves
//! the JIT's clock.
#![allow(unsafe_code)]

use std::sync::Arc;
use std::time::Instant;

use tiderace_builtins::PatternCompiler;
use tiderace_lowering::{PatternArguments, PatternEntry};
use tiderace_regexp::{NativeCode, Outcome, Regex, StackEntry, Unit};
use tiderace_runtime::{Interrupt, Vm};

use super::Jit;
use super::arena::CodeMemory;
use super::options::JitOptions;

/// None if the engine compiles only what it is asked to.
pub(crate) fn pattern_compiler(options: &JitOptions) -> Option<PatternCompiler> {
    options.auto_optimize.then_some(PatternCompiler {
        latin1: compile,
        utf16: compile,
        is_eager: options.quick_threshold <= 1 || options.threshold.is_some_and(|it| it <= 1),
    })
}

struct CompiledPattern<U> {
    /// The start of `memory`.
    entry: PatternEntry<U>,
    memory: CodeMemory,
    tables: Box<[u8]>,
    interrupt: Arc<Interrupt>,
    register_count: usize,
    stack_reserve: usize,
}

fn compile<U: Unit + 'static>(vm: &Vm, regex: &Regex) -> Option<Box<dyn NativeCode<U>>> {
    let jit = Jit::of(vm)?;
    let backend = jit.backend(vm).ok()?;
    let began = Instant::now();
    let is_wide = size_of::<U>() == size_of::<u16>();
    let compiled = backend.target.compile_pattern(regex, is_wide)?;
    let mut memory = backend.arena.install(&compiled.code).ok()?;
    if jit.options.perf_map {
        memory.announce_to_perf("(RegExp)");
    }

    let totals = &mut jit.stats.borrow_mut().regexp;
    totals.compiled += 1;
    totals.code_bytes += memory.size as u64;
    totals.time += began.elapsed();

    // SAFETY: the code has this signature, and was made for units of this size.
    let entry = unsafe { std::mem::transmute::<usize, PatternEntry<U>>(memory.address()) };
    Some(Box::new(CompiledPattern {
        entry,
        memory,
        tables: compiled.tables,
        interrupt: vm.interrupt.clone(),
        register_count: regex.program().registers as usize,
        stack_reserve: compiled.stack_reserve,
    }))
}

impl<U> NativeCode<U> for CompiledPattern<U> {
    fn run(
        &self,
        input: &[U],
        first: usize,
        last: usize,
        registers: &mut [u32],
        stack: &mut [StackEntry],
    ) -> Outcome {
        assert!(first <= last && last <= input.len());
        assert!(registers.len() >= self.register_count && stack.len() > self.stack_reserve);
        let limit = stack.len() - 1 - self.stack_reserve;
        let stack = stack.as_mut_ptr();
        let arguments = PatternArguments {
            last_start: last,
            stack_limit: stack.wrapping_add(limit),
            tables: self.tables.as_ptr(),
            interrupt: Arc::as_ptr(&self.interrupt)
                .cast::<u8>()
                .wrapping_add(Interrupt::REQUEST_OFFSET)
                .cast(),
        };
        let registers = registers.as_mut_ptr();
        // SAFETY: `memory` keeps the code. That reads the input only below its length, and its own
        // tables. It writes only the program's registers, and the stack up to the reserve beyond
        // the limit, for which the assertions above have found room.
        unsafe {
            (self.entry)(
                input.as_ptr(),
                input.len(),
                first,
                registers,
                stack,
                &arguments,
            )
        }
    }

    fn size(&self) -> usize {
        size_of::<Self>() + self.memory.size + self.tables.len()
    }
}
