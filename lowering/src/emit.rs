//! Shorthands over Cranelift's builder. They know of words, stack slots and blocks, and nothing of
//! JavaScript or of the graph.
//!
//! Every instruction is made through an [`Emitter`]. A fast path with a slow one beside it reads:
//!
//! ```text
//! let (merge, result) = emit.merge_block(I64);
//! let slow = emit.cold_block();
//! emit.branch_unless(is_easy, slow);
//! emit.jump(merge, &[easy_result]);
//!
//! emit.switch_to_block(slow);
//! emit.jump(merge, &[hard_result]);
//!
//! emit.switch_to_block(merge);
//! ```

use std::ops::{Deref, DerefMut};

use cranelift_codegen::ir::condcodes::{CondCode, IntCC};
use cranelift_codegen::ir::types::{I8, I64};
use cranelift_codegen::ir::{
    AbiParam, Block, BlockArg, InstBuilder, InstructionData, MemFlagsData, SigRef, Signature,
    SourceLoc, StackSlot, StackSlotData, StackSlotKind, Type, Value,
};
use cranelift_codegen::isa::CallConv;
use cranelift_frontend::FunctionBuilder;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use tiderace_runtime::native::Trampoline;

use crate::Target;

/// The bytes in a machine word, on both targets.
pub(crate) const WORD: usize = size_of::<u64>();

pub(crate) struct Emitter<'a> {
    builder: FunctionBuilder<'a>,
    /// The platform's C convention.
    convention: CallConv,
    signatures: FxHashMap<Signature, SigRef>,
    /// The block that a branch should reach without a jump, if it can.
    pub fall_through: Option<Block>,
}

impl<'a> Emitter<'a> {
    pub fn new(builder: FunctionBuilder<'a>, convention: CallConv) -> Emitter<'a> {
        // Cranelift keeps each location as its distance from the first, and takes -1 for none.
        builder.func.params.ensure_base_srcloc(SourceLoc::new(0));
        Emitter {
            builder,
            convention,
            signatures: FxHashMap::default(),
            fall_through: None,
        }
    }

    /// Begins the function, and gives its parameters.
    pub fn begin<const N: usize>(&mut self) -> [Value; N] {
        let entry = self.create_block();
        self.append_block_params_for_function_params(entry);
        self.switch_to_block(entry);
        std::array::from_fn(|index| self.block_params(entry)[index])
    }

    pub fn finish(mut self, target: &Target) {
        self.seal_all_blocks();
        self.builder.finalize(target.isa.frontend_config());
    }
}

/// Constants, comparisons and casts.
impl Emitter<'_> {
    pub fn type_of(&self, value: Value) -> Type {
        self.func.dfg.value_type(value)
    }

    pub fn word(&mut self, bits: u64) -> Value {
        self.ins().iconst(I64, bits as i64)
    }

    pub fn address(&mut self, address: usize) -> Value {
        self.word(address as u64)
    }

    /// Compares `value` with a constant, which is first cut to the width of `value`.
    pub fn compare(&mut self, value: Value, condition: IntCC, bits: u64) -> Value {
        let ty = self.type_of(value);
        let mask = u64::MAX >> (u64::BITS - ty.bits());
        let constant = self.ins().iconst(ty, (bits & mask) as i64);
        self.ins().icmp(condition, value, constant)
    }

    pub fn equals(&mut self, value: Value, bits: u64) -> Value {
        self.compare(value, IntCC::Equal, bits)
    }

    /// Whether `low <= value <= high`, unsigned, in one comparison.
    pub fn is_between(&mut self, value: Value, low: u64, high: u64) -> Value {
        let distance = self.ins().iadd_imm_s(value, (low as i64).wrapping_neg());
        self.compare(distance, IntCC::UnsignedLessThanOrEqual, high - low)
    }

    fn as_constant(&self, value: Value) -> Option<i64> {
        let instruction = self.func.dfg.value_def(value).inst()?;
        match self.func.dfg.insts[instruction] {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }

    /// The same bits as another type.
    pub fn reinterpret(&mut self, ty: Type, value: Value) -> Value {
        self.ins().bitcast(ty, MemFlagsData::new(), value)
    }

    /// Extends an integer to a word with zeroes.
    pub fn widen(&mut self, value: Value) -> Value {
        if self.type_of(value) == I64 {
            value
        } else {
            self.ins().uextend(I64, value)
        }
    }
}

/// Memory that is known to be mapped and aligned.
impl Emitter<'_> {
    pub fn load(&mut self, ty: Type, base: Value, offset: usize) -> Value {
        let flags = MemFlagsData::trusted();
        self.ins().load(ty, flags, base, offset as i32)
    }

    pub fn load_at(&mut self, ty: Type, address: usize) -> Value {
        let address = self.address(address);
        self.load(ty, address, 0)
    }

    pub fn store(&mut self, value: Value, base: Value, offset: usize) {
        let flags = MemFlagsData::trusted();
        self.ins().store(flags, value, base, offset as i32);
    }

    pub fn store_at(&mut self, value: Value, address: usize) {
        let address = self.address(address);
        self.store(value, address, 0);
    }

    /// `base + index * size`, where `index` is unsigned and `size` is a power of two.
    pub fn indexed_address(&mut self, base: Value, index: Value, size: usize) -> Value {
        if let Some(constant) = self.as_constant(index) {
            return self
                .ins()
                .iadd_imm_s(base, i64::from(constant as u32) * size as i64);
        }
        let index = self.widen(index);
        let shift = i64::from(size.trailing_zeros());
        let offset = self.ins().ishl_imm_u(index, shift);
        self.ins().iadd(base, offset)
    }
}

/// Stack slots, which grow to hold whatever word is stored in them or loaded from them.
impl Emitter<'_> {
    pub fn new_slot(&mut self) -> StackSlot {
        let align_shift = WORD.trailing_zeros() as u8;
        let slot = StackSlotData::new(StackSlotKind::ExplicitSlot, WORD as u32, align_shift);
        self.create_sized_stack_slot(slot)
    }

    pub fn store_in_slot(&mut self, slot: StackSlot, offset: usize, value: Value) {
        self.grow_slot(slot, offset + WORD);
        self.ins().stack_store(I64, value, slot, offset as i32);
    }

    pub fn load_from_slot(&mut self, slot: StackSlot, offset: usize) -> Value {
        self.grow_slot(slot, offset + WORD);
        self.ins().stack_load(I64, I64, slot, offset as i32)
    }

    pub fn slot_address(&mut self, slot: StackSlot) -> Value {
        self.ins().stack_addr(I64, slot, 0)
    }

    fn grow_slot(&mut self, slot: StackSlot, bytes: usize) {
        let size = &mut self.func.sized_stack_slots[slot].size;
        *size = (*size).max(bytes as u32);
    }
}

/// Blocks and branches. A condition is any integer, and holds if it is not zero.
impl Emitter<'_> {
    /// A block that is cold if the current one is.
    pub fn new_block(&mut self) -> Block {
        let current = self.current_block();
        if current.is_some_and(|block| self.func.layout.is_cold(block)) {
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

    /// A block where several paths meet, and the parameter in which each passes its result.
    pub fn merge_block(&mut self, ty: Type) -> (Block, Value) {
        let block = self.new_block();
        let parameter = self.append_block_param(block, ty);
        (block, parameter)
    }

    pub fn jump(&mut self, block: Block, values: &[Value]) {
        let values: SmallVec<[BlockArg; 2]> = values.iter().map(|&value| value.into()).collect();
        self.ins().jump(block, &values);
    }

    /// Ends the current block.
    pub fn branch(&mut self, condition: Value, yes: Block, no: Block) {
        // Cranelift lays out the second successor first, so `fall_through` has to be the second.
        if self.fall_through == Some(yes)
            && let Some(negated) = self.negate_comparison(condition)
        {
            self.ins().brif(negated, no, &[], yes, &[]);
        } else {
            self.ins().brif(condition, yes, &[], no, &[]);
        }
    }

    /// None unless `condition` is a comparison of integers, which is negated at no cost.
    fn negate_comparison(&mut self, condition: Value) -> Option<Value> {
        let instruction = self.func.dfg.value_def(condition).inst()?;
        let InstructionData::IntCompare { cond, args, .. } = self.func.dfg.insts[instruction]
        else {
            return None;
        };
        let [left, right] = args;
        Some(self.ins().icmp(cond.complement(), left, right))
    }

    /// Goes to `block` if `condition` holds. What is emitted next runs otherwise.
    pub fn branch_if(&mut self, condition: Value, block: Block) {
        let next = self.new_block();
        self.branch(condition, block, next);
        self.switch_to_block(next);
    }

    /// Goes to `block` unless `condition` holds. What is emitted next runs otherwise.
    pub fn branch_unless(&mut self, condition: Value, block: Block) {
        let next = self.new_block();
        self.branch(condition, next, block);
        self.switch_to_block(next);
    }

    /// Merges two empty blocks, and gives 1 if `yes` was reached and 0 if `no` was.
    pub fn merge_to_bool(&mut self, yes: Block, no: Block) -> Value {
        self.switch_to_block(yes);
        let (merge, result) = self.merge_block(I8);
        let one = self.ins().iconst(I8, 1);
        self.jump(merge, &[one]);

        self.switch_to_block(no);
        let zero = self.ins().iconst(I8, 0);
        self.jump(merge, &[zero]);

        self.switch_to_block(merge);
        result
    }
}

/// Calls. Each is indirect, so that the code needs no relocation.
impl Emitter<'_> {
    pub fn call(&mut self, callee: Value, arguments: &[Value], result: Type) -> Value {
        self.call_with_convention(self.convention, callee, arguments, Some(result))
            .expect("it has a result")
    }

    /// The first argument must be the `Vm`.
    pub fn call_runtime(
        &mut self,
        function: Trampoline,
        arguments: &[Value],
        result: Type,
    ) -> Value {
        let callee = self.address(function.address());
        self.call(callee, arguments, result)
    }

    /// The same for a function that has no result.
    pub fn call_procedure(&mut self, function: Trampoline, arguments: &[Value]) {
        let callee = self.address(function.address());
        self.call_with_convention(self.convention, callee, arguments, None);
    }

    pub fn call_with_convention(
        &mut self,
        convention: CallConv,
        callee: Value,
        arguments: &[Value],
        result: Option<Type>,
    ) -> Option<Value> {
        let parameters = arguments.iter().map(|&argument| self.type_of(argument));
        let wanted = signature(convention, parameters, result);
        let imported = *self
            .signatures
            .entry(wanted)
            .or_insert_with_key(|wanted| self.builder.import_signature(wanted.clone()));
        let call = self.ins().call_indirect(imported, callee, arguments);
        self.inst_results(call).first().copied()
    }
}

pub(crate) fn signature(
    convention: CallConv,
    parameters: impl IntoIterator<Item = Type>,
    result: Option<Type>,
) -> Signature {
    Signature {
        params: parameters.into_iter().map(AbiParam::new).collect(),
        returns: result.into_iter().map(AbiParam::new).collect(),
        call_conv: convention,
    }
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

#[cfg(test)]
mod tests {
    use cranelift_codegen::ir::Function;
    use cranelift_frontend::FunctionBuilderContext;

    use super::*;

    #[test]
    fn a_location_just_below_the_first_is_kept() {
        let mut function = Function::new();
        let mut context = FunctionBuilderContext::new();
        let builder = FunctionBuilder::new(&mut function, &mut context);
        let mut emit = Emitter::new(builder, CallConv::SystemV);
        let [] = emit.begin();
        for node in [5, 4, 0] {
            emit.set_srcloc(SourceLoc::new(node));
            let value = emit.word(1);
            let instruction = emit.func.dfg.value_def(value).unwrap_inst();
            assert_eq!(emit.func.srcloc(instruction).bits(), node);
        }
    }
}
