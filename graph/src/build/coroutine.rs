//! The code of a coroutine itself: saving and restoring its registers, and its calls of the
//! runtime.

use tiderace_frontend::tree::{Regs, RuntimeFunction};
use tiderace_runtime::coroutine::Coroutine;
use tiderace_runtime::native::Helper;

use super::Builder;
use crate::ir::{Field, Node};

impl Builder<'_, '_> {
    /// Saves `registers` in the coroutine, with the state at which it will resume.
    pub(super) fn suspend(&mut self, coroutine: Node, registers: Regs, state: i32) -> Node {
        for register in registers.iter() {
            let field = Field::SavedRegister(register.0.into());
            self.asm.store(field, coroutine, self.get(register));
        }
        let state = self.asm.graph.int32(state);
        self.asm.store(Field::CoroutineState, coroutine, state);
        state
    }

    /// Loads `registers` from the coroutine, and returns the state at which it resumes.
    pub(super) fn restore(&mut self, coroutine: Node, registers: Regs) -> Node {
        for register in registers.iter() {
            let field = Field::SavedRegister(register.0.into());
            let value = self.asm.load(field, coroutine);
            self.set(register, value);
        }
        let state = self.asm.load(Field::CoroutineState, coroutine);
        let running = self.asm.graph.int32(Coroutine::RUNNING);
        self.asm.store(Field::CoroutineState, coroutine, running);
        state
    }

    /// None unless `function` is one that coroutines call at each step.
    pub(super) fn try_coroutine_step(
        &mut self,
        function: RuntimeFunction,
        arguments: &[Node],
    ) -> Option<Node> {
        let helper = match (function, arguments) {
            (RuntimeFunction::ResumeMode, &[coroutine]) => {
                return Some(self.asm.load(Field::CoroutineMode, coroutine));
            }
            (RuntimeFunction::CreateCoroutine, _) => Helper::CreateCoroutine,
            (RuntimeFunction::Await, _) => Helper::Await,
            (RuntimeFunction::ResolveAsync, _) => Helper::ResolveAsync,
            _ => return None,
        };
        Some(self.generic(helper, arguments))
    }
}
