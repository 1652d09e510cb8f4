//! The prologue: it checks that the function may run, and loads the parameters.
//!
//! Code that is entered at a loop checks nothing, since the interpreter has. Its arguments are the
//! registers of the interpreter's frame, so none is missing.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, Block, InstBuilder, Signature};
use cranelift_codegen::isa::CallConv;
use tiderace_graph::cfg::BlockId;
use tiderace_graph::ir::{Node, Op, Parameter};
use tiderace_runtime::native::Trampoline;
use tiderace_runtime::tiering::Tier;
use tiderace_runtime::{Value, native};

use crate::call::ArgumentList;
use crate::emit::signature;
use crate::function::Lowering;

/// The signature of the runtime's `Entry`, and of its `DirectEntry`.
pub(crate) fn entry_signature(convention: CallConv) -> Signature {
    signature(convention, [I64; 6], Some(I64))
}

impl Lowering<'_> {
    pub fn prologue(&mut self, direct_arguments: Option<usize>) {
        let incoming = self.emit.begin();
        let [_vm, callee, this, new_target, count, address] = incoming;
        let passed = ArgumentList { count, address };
        let [first, _, _, _, second, third] = incoming;
        let registers = [first, second, third];
        let in_registers = direct_arguments.map(|count| &registers[..count]);
        if in_registers.is_none() {
            self.frame.arguments = Some(passed);
        }

        let parameters = self.parameters();
        let mut arguments = passed.address;
        if !self.graph.is_entered_at_loop {
            if self.graph.tier == Tier::Quick {
                self.tick_at_entry([callee, this, new_target], passed, in_registers);
            }
            self.check_entry(callee, new_target);
            let used = used_argument_count(&parameters);
            if used > 0 && in_registers.is_none() {
                arguments = self.pad_arguments(passed, used);
            }
        }

        for (node, parameter) in parameters {
            let value = match parameter {
                Parameter::Callee => callee,
                Parameter::This => this,
                Parameter::NewTarget => new_target,
                Parameter::Argument(index) => match in_registers {
                    Some(registers) => registers[usize::from(index)],
                    None => self
                        .emit
                        .load(I64, arguments, usize::from(index) * size_of::<Value>()),
                },
                Parameter::AllArguments => passed.address,
            };
            self.define(node, value);
        }

        self.tally_run();
        let first_block = self.start_of(BlockId(0));
        self.emit.jump(first_block, &[]);
    }

    fn tick_at_entry(
        &mut self,
        [callee, this, new_target]: [ir::Value; 3],
        passed: ArgumentList,
        in_registers: Option<&[ir::Value]>,
    ) {
        let report = self.count_down();
        let body = self.emit.new_block();
        self.emit.jump(body, &[]);
        self.emit.switch_to_block(report);
        let list = match in_registers {
            Some(arguments) => self.list_of(arguments),
            None => passed,
        };
        let vm = self.vm();
        self.report_and_call(&[vm, callee, this, new_target, list.count, list.address]);
        self.emit.switch_to_block(body);
    }

    fn parameters(&self) -> Vec<(Node, Parameter)> {
        let mut parameters = Vec::new();
        for &node in &self.cfg[BlockId(0)].parameters {
            if let Op::Parameter(parameter) = self.graph[node].op {
                parameters.push((node, parameter));
            }
        }
        parameters
    }

    /// Throws if the stack is used up, if the program is to stop, or if a class is called without
    /// `new`. A function that calls nothing cannot recurse, and skips the first two.
    fn check_entry(&mut self, callee: ir::Value, new_target: ir::Value) {
        let mut cannot_run = None;
        if self.frame.makes_calls {
            cannot_run = Some(self.check_stack_and_interrupt());
        }
        let mut called_without_new = None;
        if self.graph.tables.frames[0].tree.is_class_constructor() {
            called_without_new = Some(self.check_new_target(new_target));
        }
        let body = self.emit.new_block();
        self.emit.jump(body, &[]);

        if let Some(block) = cannot_run {
            self.emit.switch_to_block(block);
            let vm = self.vm();
            // The runtime looks for an interrupt first.
            let is_out_of_stack = self.emit.word(true.into());
            self.refuse_entry(native::REFUSE_TO_RUN, &[vm, is_out_of_stack]);
        }
        if let Some(block) = called_without_new {
            self.emit.switch_to_block(block);
            let vm = self.vm();
            self.refuse_entry(native::REFUSE_CLASS_CALL, &[vm, callee]);
        }
        self.emit.switch_to_block(body);
    }

    /// Gives the empty block that is reached if a check fails.
    fn check_stack_and_interrupt(&mut self) -> Block {
        let failed = self.emit.cold_block();
        let limit = self.emit.load_at(I64, self.addresses.interrupt);
        let top = self.emit.ins().get_stack_pointer(I64);
        let must_stop = self.emit.ins().icmp(IntCC::UnsignedLessThan, top, limit);
        self.emit.branch_if(must_stop, failed);

        failed
    }

    /// Gives the empty block that is reached if there is no `new.target`.
    fn check_new_target(&mut self, new_target: ir::Value) -> Block {
        let failed = self.emit.cold_block();
        let is_missing = self.emit.equals(new_target, Value::UNDEFINED.bits());
        self.emit.branch_if(is_missing, failed);
        failed
    }

    /// Has the runtime's function `thrower` make the exception, and returns.
    fn refuse_entry(&mut self, thrower: Trampoline, arguments: &[ir::Value]) {
        self.emit.call_procedure(thrower, arguments);
        let thrown = self.emit.word(Value::THROWN.bits());
        self.emit.ins().return_(&[thrown]);
    }

    /// The address of at least `wanted` arguments: those that were passed if they are enough, and
    /// otherwise a copy in the scratch slot that is filled up with `undefined`.
    fn pad_arguments(&mut self, passed: ArgumentList, wanted: usize) -> ir::Value {
        let (merge, arguments) = self.emit.merge_block(I64);
        let pad = self.emit.cold_block();
        let below = IntCC::UnsignedLessThan;
        let are_too_few = self.emit.compare(passed.count, below, wanted as u64);
        self.emit.branch_if(are_too_few, pad);
        self.emit.jump(merge, &[passed.address]);

        self.emit.switch_to_block(pad);
        let scratch = self.frame.scratch;
        let undefined = self.emit.word(Value::UNDEFINED.bits());
        let copy = self.emit.slot_address(scratch);
        for index in 0..wanted {
            // To need no branch, a missing argument is read back from the copy.
            let offset = index * size_of::<Value>();
            self.emit.store_in_slot(scratch, offset, undefined);
            let above = IntCC::UnsignedGreaterThan;
            let is_passed = self.emit.compare(passed.count, above, index as u64);
            let source = self.emit.ins().select(is_passed, passed.address, copy);
            let argument = self.emit.load(I64, source, offset);
            self.emit.store_in_slot(scratch, offset, argument);
        }
        self.emit.jump(merge, &[copy]);

        self.emit.switch_to_block(merge);
        arguments
    }
}

/// One more than the index of the last argument that the code reads.
fn used_argument_count(parameters: &[(Node, Parameter)]) -> usize {
    let mut count = 0;
    for &(_, parameter) in parameters {
        if let Parameter::Argument(index) = parameter {
            count = count.max(usize::from(index) + 1);
        }
    }
    count
}
