//! Shorthands over Cranelift's builder. They know of words and blocks, and nothing of JavaScript.

use std::ops::{Deref, DerefMut};

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, InstBuilder, InstructionData, MemFlagsData, SigRef, Signature,
    StackSlot, StackSlotData, StackSlotKind, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::Target;

pub(crate) struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    convention: CallConv,
    signatures: FxHashMap<Signature, SigRef>,
    /// The block that is best laid out right after the current one.
    pub preferred: Option<Block>,
}

impl<'a> Deref for Emitter<'a> {
    type Target = FunctionBuilder<'a>;

    fn deref(&self) -> &FunctionBuilder<'a> {
        &self.builder
    }
}

impl DerefMut for Emitter<'_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        &mut self.builder
    }
}

pub(crate) fn signature(
    convention: CallConv,
    parameters: impl IntoIterator<Item = Type>,
    result: Option<Type>,
) -> Signature {
    let (params, returns) = (
        parameters.into_iter().map(AbiParam::new).collect(),
        result.into_iter().map(AbiParam::new).collect(),
    );
    Signature {
        params,
        returns,
        call_conv: convention,
    }
}

impl<'a> Emitter<'a> {
    pub fn new(builder: FunctionBuilder<'a>, convention: CallConv) -> Emitter<'a> {
        Emitter {
            builder,
            convention,
            signatures: FxHashMap::default(),
            preferred: None,
        }
    }

    pub fn finish(mut self, target: &Target) {
        self.seal_all_blocks();
        self.builder.finalize(target.isa.frontend_config());
    }

    /// Begins the function, and gives its parameters.
    pub fn begin<const N: usize>(&mut self) -> [Value; N] {
        let entry = self.create_block();
        self.append_block_params_for_function_params(entry);
        self.switch_to_block(entry);
        std::array::from_fn(|index| self.block_params(entry)[index])
    }

    pub fn word(&mut self, bits: u64) -> Value {
        self.ins().iconst(I64, bits as i64)
    }

    pub fn address(&mut self, address: usize) -> Value {
        self.word(address as u64)
    }

    pub fn compare(&mut self, value: Value, condition: IntCC, bits: u64) -> Value {
        let ty = self.func.dfg.value_type(value);
        let constant = self
            .ins()
            .iconst(ty, (bits & (u64::MAX >> (64 - ty.bits()))) as i64);
        self.ins().icmp(condition, value, constant)
    }

    pub fn equals(&mut self, value: Value, bits: u64) -> Value {
        self.compare(value, IntCC::Equal, bits)
    }

    /// Whether `value` is from `low` to `high`, unsigned.
    pub fn is_between(&mut self, value: Value, low: u64, high: u64) -> Value {
        let above = self.ins().iadd_imm_s(value, (low as i64).wrapping_neg());
        self.compare(above, IntCC::UnsignedLessThanOrEqual, high - low)
    }

    pub fn reinterpret(&mut self, ty: Type, value: Value) -> Value {
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    pub fn widen(&mut self, value: Value) -> Value {
        if self.func.dfg.value_type(value) == I64 {
            value
        } else {
            self.ins().uextend(I64, value)
        }
    }

    pub fn load(&mut self, ty: Type, base: Value, offset: usize) -> Value {
        self.ins()
            .load(ty, MemFlagsData::trusted(), base, offset as i32)
    }

    pub fn load_at(&mut self, ty: Type, address: usize) -> Value {
        let address = self.address(address);
        self.load(ty, address, 0)
    }

    pub fn store(&mut self, value: Value, base: Value, offset: usize) {
        self.ins()
            .store(MemFlagsData::trusted(), value, base, offset as i32);
    }

    pub fn store_at(&mut self, value: Value, address: usize) {
        let address = self.address(address);
        self.store(value, address, 0);
    }

    /// The address of item `index`, which is an unsigned int32, among items of `size` bytes.
    pub fn item(&mut self, base: Value, index: Value, size: usize) -> Value {
        let index = self.widen(index);
        let offset = self
            .ins()
            .ishl_imm_u(index, i64::from(size.trailing_zeros()));
        self.ins().iadd(base, offset)
    }

    /// A stack slot that grows to hold what is stored in it.
    pub fn new_slot(&mut self) -> StackSlot {
        self.create_sized_stack_slot(StackSlotData::new(StackSlotKind::ExplicitSlot, 8, 3))
    }

    pub fn reserve(&mut self, slot: StackSlot, bytes: usize) {
        let size = &mut self.func.sized_stack_slots[slot].size;
        *size = (*size).max(bytes as u32);
    }

    pub fn store_in(&mut self, slot: StackSlot, offset: usize, value: Value) {
        self.reserve(slot, offset + 8);
        self.ins().stack_store(I64, value, slot, offset as i32);
    }

    pub fn load_from(&mut self, slot: StackSlot, offset: usize) -> Value {
        self.reserve(slot, offset + 8);
        self.ins().stack_load(I64, I64, slot, offset as i32)
    }

    pub fn slot_address(&mut self, slot: StackSlot) -> Value {
        self.ins().stack_addr(I64, slot, 0)
    }

    /// As cold as the current one.
    pub fn new_block(&mut self) -> Block {
        let is_cold = self
            .current_block()
            .is_some_and(|block| self.func.layout.is_cold(block));
        if is_cold {
            self.cold_block()
        } else {
            self.create_block()
        }
    }

    pub fn cold_block(&mut self) -> Block {
        let block = self.create_block();
        self.set_cold_block(block);
        block
    }

    /// A block where ways meet, and its one parameter.
    pub fn join_block(&mut self, ty: Type) -> (Block, Value) {
        let block = self.new_block();
        (block, self.append_block_param(block, ty))
    }

    pub fn jump(&mut self, block: Block, values: &[Value]) {
        let values: SmallVec<[BlockArg; 2]> = values.iter().map(|&value| value.into()).collect();
        self.ins().jump(block, &values);
    }

    /// Cranelift lays out the second successor first, so a branch to `preferred` is turned around.
    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        if self.preferred == Some(yes)
            && let Some(opposite) = self.opposite(condition)
        {
            self.ins().brif(opposite, no, &[], yes, &[]);
            return;
        }
        self.ins().brif(condition, yes, &[], no, &[]);
    }

    fn opposite(&mut self, condition: Value) -> Option<Value> {
        match self.func.dfg.insts[self.func.dfg.value_def(condition).inst()?] {
            InstructionData::IntCompare { cond, args, .. } => {
                Some(self.ins().icmp(cond.complement(), args[0], args[1]))
            }
            _ => None,
        }
    }

    /// Goes to `block` if `condition` is not zero, and otherwise on.
    pub fn leave_if(&mut self, condition: Value, block: Block) {
        let next = self.new_block();
        self.branch(condition, block, next);
        self.switch_to_block(next);
    }

    pub fn leave_unless(&mut self, condition: Value, block: Block) {
        let next = self.new_block();
        self.branch(condition, next, block);
        self.switch_to_block(next);
    }

    /// Goes on where `yes` and `no` meet, with which of them was taken.
    pub fn answer(&mut self, yes: Block, no: Block) -> Value {
        self.switch_to_block(yes);
        let (join, answer) = self.join_block(I8);
        for (holds, next) in [(1, no), (0, join)] {
            let holds = self.ins().iconst(I8, holds);
            self.hand_over(holds, join, next);
        }
        answer
    }

    /// Ends a way into a join, and goes on with another block.
    pub fn hand_over(&mut self, value: Value, join: Block, next: Block) {
        self.jump(join, &[value]);
        self.switch_to_block(next);
    }

    pub fn call_as(
        &mut self,
        convention: CallConv,
        callee: Value,
        values: &[Value],
        result: Option<Type>,
    ) -> Option<Value> {
        let wanted = signature(
            convention,
            values.iter().map(|&value| self.func.dfg.value_type(value)),
            result,
        );
        let builder = &mut self.builder;
        let signature = *self
            .signatures
            .entry(wanted)
            .or_insert_with_key(|key| builder.import_signature(key.clone()));
        let call = self.ins().call_indirect(signature, callee, values);
        self.inst_results(call).first().copied()
    }

    pub fn call(&mut self, callee: Value, values: &[Value], result: Type) -> Value {
        self.call_as(self.convention, callee, values, Some(result))
            .expect("it has a result")
    }

    pub fn call_at(&mut self, address: usize, values: &[Value], result: Type) -> Value {
        let callee = self.address(address);
        self.call(callee, values, result)
    }

    pub fn call_procedure(&mut self, address: usize, values: &[Value]) {
        let callee = self.address(address);
        self.call_as(self.convention, callee, values, None);
    }
}
