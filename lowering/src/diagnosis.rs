//! What code does only in an engine that diagnoses. None of it is in the graph, so it changes no
//! decision.
//!
//! The code counts its runs and its calls, gives a failed guard's shape to the deoptimizer, and
//! names the built-ins that it calls directly, so that a sample can show them.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use tiderace_graph::ir::{Node, Op, ShapesId};
use tiderace_runtime::Vm;
use tiderace_runtime::tiering::Tier;

use crate::emit::WORD;
use crate::function::Lowering;

impl Lowering<'_> {
    fn is_diagnosed(&self) -> bool {
        self.addresses.tallies.is_some()
    }

    /// Names the built-in that is being called directly, or says that there is none.
    pub fn mark_builtin(&mut self, builtin: Option<ir::Value>) {
        if self.is_diagnosed() {
            let builtin = builtin.unwrap_or_else(|| self.emit.word(0));
            let address = self.addresses.vm + offset_of!(Vm, stack.direct_builtin);
            self.emit.store_at(builtin, address);
        }
    }

    pub fn tally_run(&mut self) {
        self.tally(0);
    }

    pub fn tally_call(&mut self, call: Node) {
        self.tally(1 + self.graph[call].origin.0 as usize);
    }

    /// Quick code has counts of its own.
    fn tally(&mut self, index: usize) {
        if let Some(tallies) = self.addresses.tallies
            && self.graph.tier == Tier::Optimizing
        {
            let address = self.emit.address(tallies + index * WORD);
            let before = self.emit.load(I64, address, 0);
            let after = self.emit.ins().iadd_imm_s(before, 1);
            self.emit.store(after, address, 0);
        }
    }

    /// If `guard` tests a shape, those that it wants and the one that it has found.
    pub fn shapes_of(&self, guard: Node) -> Option<(ShapesId, ir::Value)> {
        let guard = &self.graph[guard];
        if !self.is_diagnosed() || !matches!(guard.op, Op::Check(_)) {
            return None;
        }
        let condition = &self.graph[guard.operand()];
        let Op::IsShape(expected) = condition.op else {
            return None;
        };
        Some((expected, self.computed(condition.operand())?))
    }
}
