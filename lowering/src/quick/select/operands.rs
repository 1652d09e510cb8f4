//! Operands: values, addresses and conditions, each with the instructions that it takes in.
//!
//! Each method notes the uses of the values that it returns, at the current time.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::types::{I32, I64};
use cranelift_codegen::ir::{InstructionData, Opcode, Value};

use super::{Selected, Selector, Unsupported, checked_op, width_of};
use crate::quick::instruction::{Address, Condition, Test, Width};

/// The largest scale that both targets have in an address is `1 << 3`.
const MAX_SHIFT: i64 = 3;

impl<'a> Selector<'a> {
    /// None for the parameter of a block.
    pub(super) fn definition(&self, value: Value) -> Option<&'a InstructionData> {
        let inst = self.dfg.value_def(value).inst()?;
        Some(&self.dfg.insts[inst])
    }

    /// The operands of the instruction that gives `value`, if it has this opcode.
    pub(super) fn operands_of(&self, value: Value, wanted: Opcode) -> Option<[Value; 2]> {
        match *self.definition(value)? {
            InstructionData::Binary { opcode, args } if opcode == wanted => Some(args),
            _ => None,
        }
    }

    fn as_constant(&self, value: Value) -> Option<i64> {
        match self.definition(value)? {
            InstructionData::UnaryImm { imm, .. } => Some(imm.bits()),
            _ => None,
        }
    }

    /// Uses `value`, or another that has the same low bits up to `width`.
    pub(super) fn read(&mut self, value: Value, width: Width) -> Value {
        let value = self.keep_alive(value, width);
        let lifetime = &mut self.out.lifetimes.of[value];
        lifetime.weight = lifetime.weight.saturating_add(self.weight);
        value
    }

    /// The same for a use that does not care where the value is.
    pub(super) fn keep_alive(&mut self, mut value: Value, width: Width) -> Value {
        while let Some(&InstructionData::Unary { opcode, arg }) = self.definition(value) {
            match opcode {
                Opcode::Uextend => {}
                Opcode::Ireduce if width == Width::W32 && self.dfg.value_type(value) == I32 => {}
                _ => break,
            }
            value = arg;
        }
        let lifetime = &mut self.out.lifetimes.of[value];
        lifetime.is_read = true;
        lifetime.end = lifetime.end.max(self.now);
        value
    }

    pub(super) fn address(&mut self, pointer: Value, offset: i32) -> Address<Value> {
        let Some([base, addend]) = self.operands_of(pointer, Opcode::Iadd) else {
            return Address::of(self.read(pointer, Width::W64), offset);
        };
        let base = self.read(base, Width::W64);
        if let Some(constant) = self.as_constant(addend)
            && let Some(sum) = constant.checked_add(offset.into())
            && let Ok(offset) = i32::try_from(sum)
        {
            return Address::of(base, offset);
        }
        let (index, shift) = self.as_scaled(addend).unwrap_or((addend, 0));
        Address {
            base,
            index: Some(self.read(index, Width::W64)),
            shift,
            offset,
        }
    }

    fn as_scaled(&self, value: Value) -> Option<(Value, u8)> {
        let [index, shift] = self.operands_of(value, Opcode::Ishl)?;
        let shift = self.as_constant(shift)?;
        (0..=MAX_SHIFT)
            .contains(&shift)
            .then_some((index, shift as u8))
    }

    /// Holds if `value` is not zero.
    pub(super) fn condition(&mut self, value: Value) -> Selected<Condition<Value>> {
        let test = match self.definition(value) {
            Some(&InstructionData::IntCompare {
                cond,
                args: [left, right],
                ..
            }) => self.int_test(cond, left, right)?,
            Some(&InstructionData::FloatCompare {
                cond,
                args: [left, right],
                ..
            }) => self.float_test(cond, left, right)?,
            Some(&InstructionData::Binary {
                opcode: Opcode::Band,
                args: [left, right],
            }) => self.bit_test(left, right),
            Some(&InstructionData::Binary { opcode, .. })
                if let Some(op) = checked_op(opcode)
                    && self.dfg.value_type(value) != I32 =>
            {
                Test::Overflow(op)
            }
            _ => self.bit_test(value, value),
        };
        Ok(Condition {
            test,
            is_negated: false,
        })
    }

    pub(super) fn int_test(
        &mut self,
        cc: IntCC,
        left: Value,
        right: Value,
    ) -> Selected<Test<Value>> {
        let ty = self.dfg.value_type(left);
        let is_signed = cc.unsigned() != cc;
        if is_signed && ty != I32 && ty != I64 {
            return Err(Unsupported);
        }
        let width = width_of(ty);
        let left = self.read(left, width);
        let right = self.read(right, width);
        Ok(Test::Int {
            cc,
            width,
            left,
            right,
        })
    }

    fn float_test(&mut self, cc: FloatCC, left: Value, right: Value) -> Selected<Test<Value>> {
        use FloatCC::{Equal, LessThan, LessThanOrEqual, Ordered, Unordered};
        if !matches!(cc, Equal | LessThan | LessThanOrEqual | Ordered | Unordered) {
            return Err(Unsupported);
        }
        let left = self.read(left, Width::W64);
        let right = self.read(right, Width::W64);
        Ok(Test::Float { cc, left, right })
    }

    fn bit_test(&mut self, left: Value, right: Value) -> Test<Value> {
        let width = width_of(self.dfg.value_type(left));
        let left = self.read(left, width);
        let right = self.read(right, width);
        Test::Bits { width, left, right }
    }
}
