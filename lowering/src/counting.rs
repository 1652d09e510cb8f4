//! The counts that code keeps, and its reports to the JIT.
//!
//! The counts of 32 bits that are kept in line wrap around. That takes four billion runs of code
//! that is never optimized, and can only make a decision worse.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder};
use tiderace_graph::ir::{ExpectedTarget, Field, Node, Type};
use tiderace_runtime::feedback::{CallSlot, FeedbackVector};
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Boxed;
use tiderace_runtime::native::{self, Trampoline};
use tiderace_runtime::tuning::tiering::CALLS_TO_REVISE;

use crate::function::Lowering;

impl Lowering<'_> {
    pub fn increment(&mut self, base: ir::Value, offset: usize) {
        self.add_in_memory(base, offset, 1);
    }

    /// Gives the sum.
    fn add_in_memory(&mut self, base: ir::Value, offset: usize, addend: i64) -> ir::Value {
        let before = self.emit.load(I32, base, offset);
        let after = self.emit.ins().iadd_imm_s(before, addend);
        self.emit.store(after, base, offset);
        after
    }

    pub fn take_profile(&mut self, function: ir::Value, shared: ir::Value) -> ir::Value {
        let offset = offset_of!(Boxed<FunctionData>, data.next_profile);
        let private = self.emit.load(I64, function, offset);
        let none = self.emit.word(0);
        self.emit.store(none, function, offset);
        self.emit.ins().select(private, private, shared)
    }

    pub fn count_invocation(&mut self, vector: ir::Value) {
        self.increment(
            vector,
            offset_of!(Boxed<FeedbackVector>, data.invocation_count),
        );
    }

    /// Counts a call of the slot's first target in line, and leaves any other to the runtime.
    pub fn count_call(&mut self, node: Node, index: u32, expected: ExpectedTarget) {
        let [function, vector, callee] = self.inputs(node);
        let slow = self.emit.cold_block();
        let done = self.emit.new_block();

        let mut target = callee.value;
        if expected == ExpectedTarget::ByFunction {
            let is_closure = self.emit.new_block();
            let ty = self.type_of(callee.node);
            self.branch_on_type(callee.value, ty, Type::CLOSURE, is_closure, slow);
            self.emit.switch_to_block(is_closure);
            target = self.load_field(Field::ClosureData, callee.value);
        }
        let slots_offset = offset_of!(Boxed<FeedbackVector>, data.calls_address);
        let slots = self.emit.load(I64, vector.value, slots_offset);
        let slot = index as usize * size_of::<CallSlot>();
        let first = self
            .emit
            .load(I64, slots, slot + CallSlot::FIRST_CALLEE_OFFSET);
        let is_other = self.emit.ins().icmp(IntCC::NotEqual, first, target);
        self.emit.branch_if(is_other, slow);

        let count = self.emit.load(I32, slots, slot + CallSlot::COUNT_OFFSET);
        let limit = self
            .emit
            .load(I32, slots, slot + CallSlot::QUICK_LIMIT_OFFSET);
        let is_at_limit = self
            .emit
            .ins()
            .icmp(IntCC::UnsignedGreaterThanOrEqual, count, limit);
        self.emit.branch_if(is_at_limit, slow);
        let count = self.emit.ins().iadd_imm_s(count, 1);
        self.emit.store(count, slots, slot + CallSlot::COUNT_OFFSET);
        self.increment(slots, slot + CallSlot::FIRST_COUNT_OFFSET);
        self.emit.jump(done, &[]);

        self.emit.switch_to_block(slow);
        let vm = self.vm();
        let index = self.emit.word(index.into());
        let arguments = [vm, function.value, vector.value, index, callee.value];
        self.emit.call_procedure(native::COUNT_CALL, &arguments);
        self.emit.jump(done, &[]);
        self.emit.switch_to_block(done);
    }

    /// Counts the function's countdown down, and gives the empty block for when it has run out.
    pub fn count_down(&mut self) -> Block {
        let countdown = self.emit.address(self.addresses.countdown);
        let left = self.add_in_memory(countdown, 0, -1);
        let has_run_out = self.emit.compare(left, IntCC::SignedLessThan, 0);
        let report = self.emit.cold_block();
        self.emit.branch_if(has_run_out, report);
        report
    }

    /// Has the runtime report and make the whole call again, with the code's own `parameters`.
    pub fn report_and_call(&mut self, parameters: &[ir::Value]) {
        let result = self
            .emit
            .call_runtime(native::REPORT_AND_CALL, parameters, I64);
        self.emit.ins().return_(&[result]);
    }

    pub fn tick(&mut self, node: Node, header: u32) {
        let [callee] = self.operands(node);
        let header = self.emit.word(header.into());
        let report = self.count_down();
        self.report_in(report, node, native::REPORT_LOOP, &[callee, header]);
    }

    pub fn count_in_code(&mut self, index: u32) {
        let counters = self.emit.address(self.addresses.counters);
        self.increment(counters, index as usize * size_of::<u32>());
    }

    pub fn report_if_busy(&mut self, node: Node, index: u32) {
        let [callee] = self.operands(node);
        let counters = self.emit.address(self.addresses.counters);
        let calls = self
            .emit
            .load(I32, counters, index as usize * size_of::<u32>());
        let at_least = IntCC::UnsignedGreaterThanOrEqual;
        let is_busy = self.emit.compare(calls, at_least, CALLS_TO_REVISE.into());
        let report = self.emit.cold_block();
        self.emit.branch_if(is_busy, report);
        self.report_in(report, node, native::REPORT_COLD_SITE, &[callee]);
    }

    /// Fills `block` with a call of `reporter`, which says whether `guard` is to take its exit.
    fn report_in(&mut self, block: Block, guard: Node, reporter: Trampoline, extra: &[ir::Value]) {
        let done = self.emit.new_block();
        self.emit.jump(done, &[]);

        self.emit.switch_to_block(block);
        let mut arguments = vec![self.vm(), self.emit.address(self.addresses.code)];
        arguments.extend(extra);
        let must_leave = self.emit.call_runtime(reporter, &arguments, I64);
        let exit = self.exit_of(guard);
        self.emit.branch(must_leave, exit, done);
        self.emit.switch_to_block(done);
    }
}
