//! A function's way in and its ways out: checks, parameters, the frame record, and throwing.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32, I64};
use cranelift_codegen::ir::{self, Block, InstBuilder, MemFlagsData, Signature, StackSlot};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use tiderace_graph::cfg::{BlockId, Cfg};
use tiderace_graph::ir::{Class, Graph, Node, Op, Parameter};
use tiderace_runtime::native::{self, SlowCall, SlowPath};
use tiderace_runtime::stack::NativeFrame;
use tiderace_runtime::{Value, Vm};

use crate::Target;
use crate::emit::{Emitter, signature};
use crate::function::Lowering;

/// That of `tiderace_runtime::function::Entry`.
pub(crate) fn entry_signature(convention: CallConv) -> Signature {
    signature(convention, [I64; 6], Some(I64))
}

/// A function of a `SlowCall` that preserves every register. A plain call in a cold block would
/// spill the hot loop.
pub fn slow_path_thunk(vm: usize, target: &Target) -> ir::Function {
    let mut function = ir::Function::with_name_signature(
        Default::default(),
        signature(CallConv::PreserveAll, [I64], None),
    );
    let mut context = FunctionBuilderContext::new();
    let mut emit = Emitter::new(
        FunctionBuilder::new(&mut function, &mut context),
        target.isa.default_call_conv(),
    );
    let [call] = emit.begin();
    let vm = emit.address(vm);
    emit.call_procedure(native::run_slow_path as *const () as usize, &[vm, call]);
    emit.ins().return_(&[]);
    emit.finish(target);
    function
}

pub(crate) struct FrameLayout {
    /// A function that calls nothing needs no stack check, and no record unless it is deoptimized.
    pub makes_calls: bool,
    record: StackSlot,
    /// The arguments of a call, or a `SlowCall`.
    pub scratch: StackSlot,
    /// The count and the address of the arguments that were passed.
    pub arguments: Vec<ir::Value>,
    unwind: Option<Block>,
    stop: Option<Block>,
}

impl FrameLayout {
    pub fn new(emit: &mut Emitter<'_>, graph: &Graph, cfg: &Cfg) -> FrameLayout {
        let makes_calls = cfg
            .ids()
            .flat_map(|id| cfg.nodes(id))
            .any(|node| graph[node].op.class() == Class::Call);
        let (record, scratch) = (emit.new_slot(), emit.new_slot());
        FrameLayout {
            makes_calls,
            record,
            scratch,
            arguments: Vec::new(),
            unwind: None,
            stop: None,
        }
    }
}

impl Lowering<'_> {
    pub fn vm(&mut self) -> ir::Value {
        self.emit.address(self.addresses.vm)
    }

    pub fn prologue(&mut self) {
        let [_, callee, this, new_target, count, passed] = self.emit.begin();
        if !self.graph.is_entered_at_loop {
            self.check_entry(callee, new_target);
        }
        let graph = self.graph;
        let which = |node: Node| {
            if let Op::Parameter(which) = graph[node].op {
                Some((node, which))
            } else {
                None
            }
        };
        let parameters = self.cfg[BlockId(0)]
            .parameters
            .iter()
            .copied()
            .filter_map(which);
        let index_of = |(_, which)| {
            if let Parameter::Argument(index) = which {
                Some(usize::from(index))
            } else {
                None
            }
        };
        let arguments = match parameters.clone().filter_map(index_of).max() {
            Some(last) if !graph.is_entered_at_loop => {
                self.padded_arguments(count, passed, last + 1)
            }
            _ => passed,
        };
        for (node, which) in parameters {
            let value = match which {
                Parameter::Callee => callee,
                Parameter::This => this,
                Parameter::NewTarget => new_target,
                Parameter::Argument(index) => {
                    self.emit
                        .load(I64, arguments, usize::from(index) * size_of::<Value>())
                }
                Parameter::AllArguments => passed,
            };
            self.define(node, value);
        }
        self.frame.arguments = vec![count, passed];
        if self.frame.makes_calls {
            self.link_frame();
        }
        self.emit.jump(self.blocks[0], &[]);
    }

    fn check_entry(&mut self, callee: ir::Value, new_target: ir::Value) {
        let mut refusals = Vec::new();
        if self.frame.makes_calls {
            let refuse = self.emit.cold_block();
            let limit = self
                .emit
                .load_at(I64, self.addresses.vm + offset_of!(Vm, stack_limit));
            let top = self.emit.ins().get_stack_pointer(I64);
            let is_too_deep = self.emit.ins().icmp(IntCC::UnsignedLessThan, top, limit);
            self.emit.leave_if(is_too_deep, refuse);
            let is_interrupted = self.interrupt();
            self.emit.leave_if(is_interrupted, refuse);
            refusals.push((refuse, native::refuse_to_run as *const (), None));
        }
        if self.graph.tables.frames[0].tree.is_class_constructor() {
            let (refuse, is_call) = (
                self.emit.cold_block(),
                self.emit.equals(new_target, Value::UNDEFINED.bits()),
            );
            self.emit.leave_if(is_call, refuse);
            refusals.push((refuse, native::refuse_class_call as *const (), Some(callee)));
        }
        let next = self.emit.new_block();
        self.emit.jump(next, &[]);
        for (block, function, argument) in refusals {
            self.emit.switch_to_block(block);
            let arguments = [
                self.vm(),
                argument.unwrap_or_else(|| self.emit.word(true.into())),
            ];
            self.emit.call_procedure(function as usize, &arguments);
            let thrown = self.emit.word(Value::THROWN.bits());
            self.emit.ins().return_(&[thrown]);
        }
        self.emit.switch_to_block(next);
    }

    /// The address of at least `wanted` arguments.
    fn padded_arguments(
        &mut self,
        count: ir::Value,
        passed: ir::Value,
        wanted: usize,
    ) -> ir::Value {
        let ((join, arguments), pad) = (self.emit.join_block(I64), self.emit.cold_block());
        let is_short = self
            .emit
            .compare(count, IntCC::UnsignedLessThan, wanted as u64);
        self.emit.leave_if(is_short, pad);
        self.emit.hand_over(passed, join, pad);
        let (undefined, padded) = (
            self.emit.word(Value::UNDEFINED.bits()),
            self.emit.slot_address(self.frame.scratch),
        );
        for offset in (0..wanted).map(|index| index * size_of::<Value>()) {
            self.emit.store_in(self.frame.scratch, offset, undefined);
            let is_passed = self.emit.compare(
                count,
                IntCC::UnsignedGreaterThan,
                (offset / size_of::<Value>()) as u64,
            );
            let source = self.emit.ins().select(is_passed, passed, padded);
            let argument = self.emit.load(I64, source, offset);
            self.emit.store_in(self.frame.scratch, offset, argument);
        }
        self.emit.hand_over(padded, join, join);
        arguments
    }

    fn innermost_record(&self) -> usize {
        self.addresses.vm + offset_of!(Vm, stack.native)
    }

    pub fn link_frame(&mut self) {
        let (previous, code) = (
            self.emit.load_at(I64, self.innermost_record()),
            self.emit.address(self.addresses.code),
        );
        self.emit.store_in(
            self.frame.record,
            offset_of!(NativeFrame, previous),
            previous,
        );
        self.emit
            .store_in(self.frame.record, offset_of!(NativeFrame, code), code);
        let record = self.emit.slot_address(self.frame.record);
        self.emit.store_at(record, self.innermost_record());
    }

    /// Says which place stack traces are to show.
    pub fn set_site(&mut self, site: u32) {
        let site = self.emit.ins().iconst(I32, i64::from(site));
        self.emit
            .store_in(self.frame.record, offset_of!(NativeFrame, site), site);
    }

    pub fn unlink_frame(&mut self) {
        let previous = self
            .emit
            .load_from(self.frame.record, offset_of!(NativeFrame, previous));
        self.emit.store_at(previous, self.innermost_record());
    }

    pub fn leave(&mut self, result: ir::Value) {
        if self.frame.makes_calls {
            self.unlink_frame();
        }
        self.emit.ins().return_(&[result]);
    }

    /// The block that passes an exception on to the caller.
    pub fn unwind(&mut self) -> Block {
        *self
            .frame
            .unwind
            .get_or_insert_with(|| self.emit.cold_block())
    }

    pub fn throw(&mut self, exception: ir::Value) {
        self.emit
            .store_at(exception, self.addresses.vm + offset_of!(Vm, exception));
        let unwind = self.unwind();
        self.emit.jump(unwind, &[]);
    }

    /// Nothing may catch the hole, which stops the program.
    pub fn take_exception(&mut self) -> ir::Value {
        let address = self.addresses.vm + offset_of!(Vm, exception);
        let (exception, unwind) = (self.emit.load_at(I64, address), self.unwind());
        self.emit.leave_unless(exception, unwind);
        let undefined = self.emit.word(Value::UNDEFINED.bits());
        self.emit.store_at(undefined, address);
        exception
    }

    fn interrupt(&mut self) -> ir::Value {
        let address = self.emit.address(self.addresses.interrupt);
        self.emit
            .ins()
            .atomic_load(I8, MemFlagsData::trusted(), address)
    }

    pub fn poll(&mut self) {
        let stop = *self
            .frame
            .stop
            .get_or_insert_with(|| self.emit.cold_block());
        let is_interrupted = self.interrupt();
        self.emit.leave_if(is_interrupted, stop);
    }

    /// Gives the result.
    pub fn slow_path(&mut self, path: SlowPath, arguments: &[ir::Value]) -> ir::Value {
        let (scratch, path) = (self.frame.scratch, self.emit.word(path as u64));
        self.emit
            .store_in(scratch, offset_of!(SlowCall, path), path);
        for (index, &argument) in arguments.iter().enumerate() {
            let argument = self.emit.widen(argument);
            self.emit.store_in(
                scratch,
                offset_of!(SlowCall, arguments) + index * size_of::<u64>(),
                argument,
            );
        }
        let (thunk, call) = (
            self.emit.address(self.addresses.slow_path),
            self.emit.slot_address(scratch),
        );
        self.emit
            .call_as(CallConv::PreserveAll, thunk, &[call], None);
        self.emit.load_from(scratch, offset_of!(SlowCall, result))
    }

    pub fn finish_frame(&mut self) {
        if let Some(stop) = self.frame.stop {
            self.emit.switch_to_block(stop);
            let (arguments, unwind) = ([self.vm(), self.emit.word(false.into())], self.unwind());
            self.emit
                .call_procedure(native::refuse_to_run as *const () as usize, &arguments);
            self.emit.jump(unwind, &[]);
        }
        if let Some(unwind) = self.frame.unwind {
            self.emit.switch_to_block(unwind);
            let thrown = self.emit.word(Value::THROWN.bits());
            self.leave(thrown);
        }
    }
}
