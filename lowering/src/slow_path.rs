//! Calls of the rare halves of inline operations, such as the refill of an allocator.
//!
//! A plain call clobbers registers, so Cranelift would spill a hot loop around it even if the call
//! is in a cold block. A slow path therefore goes through one thunk that preserves every register.
//! Such a function cannot return anything: the path, the arguments and the result all travel in a
//! `SlowCall` in the caller's scratch slot.

use std::mem::offset_of;

use cranelift_codegen::ir::types::I64;
use cranelift_codegen::ir::{self, InstBuilder};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::{FunctionBuilder, FunctionBuilderContext};
use tiderace_runtime::native::{self, SlowCall, SlowPath};

use crate::Target;
use crate::emit::{Emitter, WORD, signature};
use crate::function::Lowering;

impl Lowering<'_> {
    /// Runs `path`, and gives its result as a word.
    pub fn slow_path(&mut self, path: SlowPath, arguments: &[ir::Value]) -> ir::Value {
        let slot = self.frame.scratch;
        let path = self.emit.word(path as u64);
        self.emit
            .store_in_slot(slot, offset_of!(SlowCall, path), path);
        for (index, &argument) in arguments.iter().enumerate() {
            let word = self.emit.widen(argument);
            let offset = offset_of!(SlowCall, arguments) + index * WORD;
            self.emit.store_in_slot(slot, offset, word);
        }

        let thunk = self.emit.address(self.addresses.slow_path);
        let call = self.emit.slot_address(slot);
        self.emit
            .call_with_convention(CallConv::PreserveAll, thunk, &[call], None);
        self.emit.load_from_slot(slot, offset_of!(SlowCall, result))
    }
}

/// The thunk for the engine at address `vm`. It takes the address of a `SlowCall`.
pub fn slow_path_thunk(vm: usize, target: &Target) -> ir::Function {
    let signature = signature(CallConv::PreserveAll, [I64], None);
    let mut function = ir::Function::with_name_signature(Default::default(), signature);
    let mut context = FunctionBuilderContext::new();
    let builder = FunctionBuilder::new(&mut function, &mut context);
    let mut emit = Emitter::new(builder, target.isa.default_call_conv());

    let [call] = emit.begin();
    let vm = emit.address(vm);
    emit.call_procedure(native::RUN_SLOW_PATH, &[vm, call]);
    emit.ins().return_(&[]);
    emit.finish(target);
    function
}
