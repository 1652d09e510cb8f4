//! Tests, which set the flags for a branch, a `cset` or a `csel`.

use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};
use cranelift_codegen::isa::aarch64::inst::{
    ALUOp, Cond, CondBrKind, Inst, ScalarSize, writable_zero_reg,
};

use super::operands::operand_size;
use super::{Aarch64, V30, V31, X16};
use crate::quick::encoder::Source;
use crate::quick::instruction::{CheckedOp, Condition, Test, Width};

impl Aarch64 {
    /// Sets the flags, and says which of them mean that the condition holds.
    pub(super) fn test(&mut self, condition: Condition<Source>) -> Cond {
        let cond = match condition.test {
            Test::Int {
                cc,
                width,
                left,
                right,
            } => self.compare(cc, width, left, right),
            Test::Bits { width, left, right } => {
                let left = self.register_or(X16, left);
                self.operate(ALUOp::AndS, width, writable_zero_reg(), left, right);
                Cond::Ne
            }
            Test::Float { cc, left, right } => self.compare_floats(cc, left, right),
            Test::Overflow(CheckedOp::Add | CheckedOp::Subtract) => Cond::Vs,
            Test::Overflow(CheckedOp::Multiply) => Cond::Ne,
        };
        if condition.is_negated {
            cond.invert()
        } else {
            cond
        }
    }

    /// The same for a branch, which can test a register for zero without the flags.
    pub(super) fn test_for_branch(&mut self, condition: Condition<Source>) -> CondBrKind {
        let (value, width, holds_for_zero) = match condition.test {
            Test::Bits { width, left, right } if left == right => (left, width, false),
            Test::Int {
                cc: cc @ (IntCC::Equal | IntCC::NotEqual),
                width,
                left,
                right: Source::Constant(0),
            } => (left, width, cc == IntCC::Equal),
            _ => return CondBrKind::Cond(self.test(condition)),
        };
        let value = self.register_or(X16, value);
        if holds_for_zero == condition.is_negated {
            CondBrKind::NotZero(value, operand_size(width))
        } else {
            CondBrKind::Zero(value, operand_size(width))
        }
    }

    fn compare(&mut self, cc: IntCC, width: Width, left: Source, right: Source) -> Cond {
        if matches!(left, Source::Constant(_)) && !matches!(right, Source::Constant(_)) {
            return self.compare(cc.swap_args(), width, right, left);
        }
        let left = self.register_or(X16, left);
        self.operate(ALUOp::SubS, width, writable_zero_reg(), left, right);
        match cc {
            IntCC::Equal => Cond::Eq,
            IntCC::NotEqual => Cond::Ne,
            IntCC::SignedLessThan => Cond::Lt,
            IntCC::SignedLessThanOrEqual => Cond::Le,
            IntCC::SignedGreaterThan => Cond::Gt,
            IntCC::SignedGreaterThanOrEqual => Cond::Ge,
            IntCC::UnsignedLessThan => Cond::Lo,
            IntCC::UnsignedLessThanOrEqual => Cond::Ls,
            IntCC::UnsignedGreaterThan => Cond::Hi,
            IntCC::UnsignedGreaterThanOrEqual => Cond::Hs,
        }
    }

    /// NaN sets the flags for carry and overflow, so `lt` and `le` would hold for it.
    fn compare_floats(&mut self, cc: FloatCC, left: Source, right: Source) -> Cond {
        let rn = self.register_or(V31, left);
        let rm = self.register_or(V30, right);
        let size = ScalarSize::Size64;
        self.emit(Inst::FpuCmp { size, rn, rm });
        match cc {
            FloatCC::Equal => Cond::Eq,
            FloatCC::LessThan => Cond::Mi,
            FloatCC::LessThanOrEqual => Cond::Ls,
            FloatCC::Ordered => Cond::Vc,
            FloatCC::Unordered => Cond::Vs,
            _ => unreachable!("selection refuses {cc}"),
        }
    }
}
