//! `try` and `throw`, and the way from a call that throws to its handler.
//!
//! An exception is one more forward jump: from a `throw`, or from the `IfException` of a call, to
//! the handler of the innermost `try`. If an inlined body has no `try` there, the jump becomes part
//! of its outcome, and the inliner connects it to the handler of the call.
//!
//! Most handlers never run, and an edge from every call to them is not free. So a handler is built
//! only once it has caught something. Until then, an exception makes the code leave, and the
//! interpreter runs the handler.

use tiderace_frontend::tree::{self, NodeId, Reg};

use super::{Arm, Builder, Speculation};
use crate::ir::{ExitReason, Node, Op};

/// Who catches an exception that is thrown at some operation.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Catcher {
    /// There is no handler in this compilation, so the exception leaves the compiled code.
    Nobody,
    /// The handler has never run, and is left to the interpreter.
    Interpreter,
    /// The handler is built, in this body or in that of a caller.
    Graph,
}

/// A `try` around the current operation.
pub(super) struct OpenTry {
    pub handler: NodeId,
    /// The register in which the handler finds the exception.
    pub exception: Reg,
    catcher: Catcher,
}

impl Builder<'_, '_> {
    /// Closes the `try` blocks that end before `node`, and opens the one that it begins.
    pub(super) fn update_tries(&mut self, node: tree::Node) {
        while let Some(innermost) = self.tries.last()
            && innermost.handler <= self.operation
        {
            self.tries.pop();
        }

        if let tree::Node::Try { exception, handler } = node {
            let has_caught = self.invocation.function.has_caught_at(handler);
            let catcher = if has_caught || self.asm.speculation != Speculation::Full {
                Catcher::Graph
            } else {
                Catcher::Interpreter
            };
            self.tries.push(OpenTry {
                handler,
                exception,
                catcher,
            });
        }
    }

    /// Who catches an exception from the current operation.
    pub(super) fn catcher(&self) -> Catcher {
        if let Some(innermost) = self.tries.last() {
            return innermost.catcher;
        }
        match self.invocation.caller {
            Some(caller) => caller.catcher,
            None => Catcher::Nobody,
        }
    }

    pub(super) fn visit_throw(&mut self, exception: Node) {
        self.set_origin();
        match self.catcher() {
            Catcher::Nobody => {
                self.asm.emit(Op::Throw, &[exception]);
            }
            Catcher::Interpreter => self.exit(ExitReason::FirstCatch),
            Catcher::Graph => self.jump_to_handler(self.asm.arm(exception)),
        }
        self.mark_unreachable();
    }

    /// Leads an exception to its handler, which must be in the graph.
    pub(super) fn jump_to_handler(&mut self, thrown: Arm) {
        let Some(innermost) = self.tries.last() else {
            self.outcome.throws.push(thrown);
            return;
        };
        let register = innermost.exception;
        let path = self.add_jump(thrown.at, innermost.handler);
        path.registers[register.index()] = thrown.value;
        // A call that has thrown may have written anything first.
        path.checkpoint = None;
    }
}
