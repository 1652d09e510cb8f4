//! Frame states: what the interpreter needs to take over at an operation.
//!
//! A `FrameState` lists the live registers of one frame, and then the state of its caller if the
//! frame is inlined. There are two kinds:
//!
//! - `FrameState[f before #3]`: the interpreter starts with operation 3. Guards and exits use it.
//! - `FrameState[f in #3]`: operation 3 has made a call, and waits for its result or its exception.
//!   It is used if the code is invalidated during the call, and by the states of an inlined callee.
//!
//! A guard need not leave at its own operation. It uses the *checkpoint*, the state before some
//! earlier operation, as long as nothing has been written since: the interpreter repeats the work
//! in between, and the program cannot tell. So many guards share one exit, and temporaries stay out
//! of it. The assembler notes each write, and `visit_operation` then drops the checkpoint.

use tiderace_frontend::analysis::RegisterSet;
use tiderace_frontend::tree::{self, Reg};
use tiderace_runtime::Value;
use tiderace_runtime::stack::FrameKind;

use super::{Builder, Catcher};
use crate::ir::{Node, Op, StateLayout};

/// How far the current operation has got when the interpreter takes over.
#[derive(Clone, Copy, PartialEq)]
enum Progress {
    NotStarted,
    InCall,
}

impl Builder<'_, '_> {
    /// Makes the state before the current operation the checkpoint, unless an earlier one serves.
    pub(super) fn ensure_checkpoint(&mut self) {
        if self.asm.checkpoint.is_none() {
            self.asm.checkpoint = Some(self.state_before());
        }
    }

    pub(super) fn state_before(&mut self) -> Node {
        let live = self.live_registers();
        self.frame_state(&live, Progress::NotStarted)
    }

    /// The state during a call. It has what is live once the call has returned or thrown, except
    /// for the result and the exception, which the call itself supplies.
    pub(super) fn state_in_call(&mut self) -> Node {
        let mut live = self.liveness.before(self.operation.next()).clone();
        if let tree::Node::Op(operation) = self.tree.node(self.operation)
            && let Some(result) = operation.result()
        {
            live.remove(result);
        }
        if let Some(innermost) = self.tries.last() {
            let mut live_in_handler = self.liveness.before(innermost.handler).clone();
            live_in_handler.remove(innermost.exception);
            live.insert_all(&live_in_handler);
        }
        self.add_implicit_uses(&mut live);
        self.frame_state(&live, Progress::InCall)
    }

    /// The registers that must have their values before the current operation.
    pub(super) fn live_registers(&self) -> RegisterSet {
        let mut live = self.liveness.before(self.operation).clone();
        self.add_implicit_uses(&mut live);
        live
    }

    /// Adds the registers that the interpreter reads although no operation names them.
    fn add_implicit_uses(&self, live: &mut RegisterSet) {
        live.insert(Reg::CALLEE);

        // A constructor returns `this` by default. A frame that is taken over at a loop may be that
        // of a constructor too.
        let is_entered_at_loop = !self.is_inlined() && self.asm.graph.is_entered_at_loop;
        if self.invocation.kind == FrameKind::Construct || is_entered_at_loop {
            live.insert(Reg::THIS);
        }
    }

    fn frame_state(&mut self, live: &RegisterSet, progress: Progress) -> Node {
        let graph = &self.asm.graph;
        let mut registers = Vec::new();
        let mut values = Vec::new();
        for register in live.iter() {
            let value = self.get(register);
            // The deoptimizer fills what is not listed with `undefined`, and boxes numbers itself.
            if graph.as_constant(value) != Some(Value::UNDEFINED) {
                registers.push(register);
                values.push(graph.untagged(value));
            }
        }
        if let Some(caller) = self.invocation.caller {
            values.push(caller.state);
        }

        let layout = self.asm.graph.tables.add(StateLayout {
            place: self.place(),
            is_in_call: progress == Progress::InCall,
            is_in_try: self.catcher() != Catcher::Nobody,
            registers: registers.into(),
        });
        self.asm.graph.add(Op::FrameState(layout), &values)
    }
}
