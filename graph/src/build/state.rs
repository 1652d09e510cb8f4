//! Frame states: what the interpreter needs to take over at an operation.

use tiderace_frontend::analysis::RegisterSet;
use tiderace_frontend::tree::{self, Reg};
use tiderace_runtime::Value;
use tiderace_runtime::native::Helper;
use tiderace_runtime::stack::FrameKind;

use super::{Builder, Catcher};
use crate::ir::*;

impl Builder<'_, '_> {
    /// Attributes the nodes that follow to the current operation.
    pub(super) fn begin_operation(&mut self) {
        self.asm.graph.origin = self.asm.graph.tables.add(self.place());
    }

    /// An earlier operation's state serves as long as the interpreter can repeat all since then
    /// unnoticed. That makes for fewer exits, and keeps temporaries out of them.
    pub(super) fn ensure_checkpoint(&mut self) {
        if self.asm.checkpoint.is_none() {
            self.asm.checkpoint = Some(self.state_before());
        }
    }

    /// `live`, and what the interpreter reads without an instruction saying so.
    pub(super) fn kept_registers(&self, mut live: RegisterSet) -> RegisterSet {
        live.insert(Reg::CALLEE);
        // A frame that is entered at a loop may be that of a constructor.
        if self.invocation.kind == FrameKind::Construct || self.is_entered_at_loop() {
            live.insert(Reg::THIS);
        }
        live
    }

    fn is_entered_at_loop(&self) -> bool {
        self.invocation.caller.is_none() && self.asm.graph.is_entered_at_loop
    }

    pub(super) fn state_before(&mut self) -> Node {
        self.state(self.liveness.before(self.operation).clone(), false)
    }

    fn state_in_call(&mut self) -> Node {
        let mut live = self.liveness.before(self.operation.next()).clone();
        if let tree::Node::Op(op) = self.tree.node(self.operation) {
            op.result()
                .into_iter()
                .for_each(|result| live.remove(result));
        }
        if let Some(open) = self.tries.last() {
            let mut needed = self.liveness.before(open.handler).clone();
            needed.remove(open.exception);
            live.insert_all(&needed);
        }
        self.state(live, true)
    }

    fn state(&mut self, live: RegisterSet, is_in_call: bool) -> Node {
        let graph = &self.asm.graph;
        let is_needed =
            |&register: &Reg| graph.as_constant(self.get(register)) != Some(Value::UNDEFINED);
        let registers: Box<[Reg]> = self.kept_registers(live).iter().filter(is_needed).collect();
        let values = registers
            .iter()
            .map(|&register| graph.untagged(self.get(register)));
        let values: Vec<Node> = values
            .chain(self.invocation.caller.map(|caller| caller.state))
            .collect();
        let is_in_try = self.catcher() != Catcher::Nobody;
        let layout = self.asm.graph.tables.add(StateLayout {
            place: self.place(),
            is_in_call,
            is_in_try,
            registers,
        });
        self.asm.graph.add(Op::FrameState(layout), &values)
    }

    /// Appends a node that may throw. Its value must be the result of the whole operation.
    pub(super) fn emit_call(&mut self, op: Op, values: &[Node]) -> Node {
        let call = self.asm.emit(op, values);
        if op.class() == Class::Call {
            let state = self.state_in_call();
            self.asm.graph.push_input(call, Edge::State, state);
            if self.catcher() == Catcher::Graph {
                let thrown = self.asm.split_exception();
                self.catch(thrown);
            }
        }
        call
    }

    pub(super) fn generic(&mut self, helper: Helper, values: &[Node]) -> Node {
        self.emit_call(Op::Generic(helper), values)
    }

    /// A feedback slot, for a helper to use as its cache.
    pub(super) fn address_of<T>(&mut self, slot: &T) -> Node {
        self.asm
            .pure(Op::Address(std::ptr::from_ref(slot) as usize), &[])
    }
}
