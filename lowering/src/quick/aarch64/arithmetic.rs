//! Arithmetic and conversions. Each sequence writes its result last, so that may share a register
//! with an operand.

use cranelift_codegen::isa::aarch64::inst::{
    ALUOp, ALUOp3, BitOp, ExtendOp, FPUOp1, FPUOp2, FpuRoundMode, FpuToIntOp, Imm12, ImmLogic,
    ImmShift, Inst, IntToFpuOp, OperandSize, ScalarSize, writable_zero_reg, zero_reg,
};
use cranelift_codegen::{Reg, Writable};

use super::operands::{operand_size, reg, writable};
use super::{Aarch64, V30, V31, X15, X16};
use crate::quick::encoder::{Encoder, Register, Source};
use crate::quick::instruction::{CheckedOp, FloatOp, IntOp, UnaryOp, Width};

impl Aarch64 {
    pub(super) fn int_operation(
        &mut self,
        op: IntOp,
        width: Width,
        rd: Writable<Reg>,
        mut left: Source,
        mut right: Source,
    ) {
        if op.commutes() && matches!(left, Source::Constant(_)) {
            std::mem::swap(&mut left, &mut right);
        }
        let rn = self.register_or(X16, left);
        let alu_op = match op {
            IntOp::Add => ALUOp::Add,
            IntOp::Subtract => ALUOp::Sub,
            IntOp::And => ALUOp::And,
            IntOp::Or => ALUOp::Orr,
            IntOp::Xor => ALUOp::Eor,
            IntOp::ShiftLeft => ALUOp::Lsl,
            IntOp::ShiftRight => ALUOp::Asr,
            IntOp::ShiftRightUnsigned => ALUOp::Lsr,
            IntOp::Divide => ALUOp::SDiv,
            IntOp::Multiply => {
                return self.multiply(ALUOp3::MAdd, width, rd, rn, right, zero_reg());
            }
            IntOp::Remainder => {
                self.operate(ALUOp::SDiv, width, writable(X15), rn, right);
                return self.multiply(ALUOp3::MSub, width, rd, reg(X15), right, rn);
            }
        };
        self.operate(alu_op, width, rd, rn, right);
    }

    /// Leaves the flags that [`Aarch64::test`] expects for an overflow of `op`.
    pub(super) fn checked_operation(
        &mut self,
        op: CheckedOp,
        rd: Writable<Reg>,
        left: Source,
        right: Source,
    ) {
        let rn = self.register_or(X16, left);
        match op {
            CheckedOp::Add => self.operate(ALUOp::AddS, Width::W32, rd, rn, right),
            CheckedOp::Subtract => self.operate(ALUOp::SubS, Width::W32, rd, rn, right),
            CheckedOp::Multiply => {
                // The product fits if it equals its own low half, extended by the sign.
                self.multiply(ALUOp3::SMAddL, Width::W32, rd, rn, right, zero_reg());
                let product = rd.to_reg();
                self.emit(Inst::AluRRRExtend {
                    alu_op: ALUOp::SubS,
                    size: OperandSize::Size64,
                    rd: writable_zero_reg(),
                    rn: product,
                    rm: product,
                    extendop: ExtendOp::SXTW,
                });
                self.emit(Inst::Mov {
                    size: OperandSize::Size32,
                    rd,
                    rm: product,
                });
            }
        }
    }

    /// `rd = rn op right`. It may use `x17`.
    pub(super) fn operate(
        &mut self,
        alu_op: ALUOp,
        width: Width,
        rd: Writable<Reg>,
        rn: Reg,
        right: Source,
    ) {
        let size = operand_size(width);
        if let Source::Constant(bits) = right
            && let Some(instruction) = with_constant(alu_op, size, rd, rn, bits)
        {
            return self.emit(instruction);
        }
        let rm = self.register_or_x17(right);
        self.emit(Inst::AluRRR {
            alu_op,
            size,
            rd,
            rn,
            rm,
        });
    }

    /// Adds `rn * right` to `ra`, or subtracts it. It may use `x17`.
    fn multiply(
        &mut self,
        alu_op: ALUOp3,
        width: Width,
        rd: Writable<Reg>,
        rn: Reg,
        right: Source,
        ra: Reg,
    ) {
        let rm = self.register_or_x17(right);
        self.emit(Inst::AluRRRR {
            alu_op,
            size: operand_size(width),
            rd,
            rn,
            rm,
            ra,
        });
    }

    pub(super) fn float_operation(
        &mut self,
        op: FloatOp,
        rd: Writable<Reg>,
        left: Source,
        right: Source,
    ) {
        let fpu_op = match op {
            FloatOp::Add => FPUOp2::Add,
            FloatOp::Subtract => FPUOp2::Sub,
            FloatOp::Multiply => FPUOp2::Mul,
            FloatOp::Divide => FPUOp2::Div,
            FloatOp::Min => FPUOp2::Min,
            FloatOp::Max => FPUOp2::Max,
        };
        let rn = self.register_or(V31, left);
        let rm = self.register_or(V30, right);
        self.emit(Inst::FpuRRR {
            fpu_op,
            size: ScalarSize::Size64,
            rd,
            rn,
            rm,
        });
    }

    pub(super) fn unary_operation(&mut self, op: UnaryOp, result: Register, operand: Source) {
        let temporary = match op {
            UnaryOp::Copy => return self.copy(result, operand),
            UnaryOp::ZeroExtend(_)
            | UnaryOp::SignExtend(_)
            | UnaryOp::SwapBytes(_)
            | UnaryOp::CountLeadingZeros
            | UnaryOp::IntToFloat(_) => X16,
            _ => V31,
        };
        let rn = self.register_or(temporary, operand);
        self.emit(unary(op, writable(result), rn));
    }
}

/// None if the instruction has no room for `bits`.
fn with_constant(
    alu_op: ALUOp,
    size: OperandSize,
    rd: Writable<Reg>,
    rn: Reg,
    bits: u64,
) -> Option<Inst> {
    let bits = bits & size.max_value();
    let opposite = match alu_op {
        ALUOp::Add => ALUOp::Sub,
        ALUOp::Sub => ALUOp::Add,
        ALUOp::AddS => ALUOp::SubS,
        ALUOp::SubS => ALUOp::AddS,
        ALUOp::And | ALUOp::AndS | ALUOp::Orr | ALUOp::Eor => {
            return Some(Inst::AluRRImmLogic {
                alu_op,
                size,
                rd,
                rn,
                imml: ImmLogic::maybe_from_u64(bits, size.to_ty())?,
            });
        }
        ALUOp::Lsl | ALUOp::Asr | ALUOp::Lsr => {
            return Some(Inst::AluRRImmShift {
                alu_op,
                size,
                rd,
                rn,
                immshift: ImmShift::maybe_from_u64(bits % u64::from(size.bits()))?,
            });
        }
        _ => return None,
    };

    // The opposite operation on the negated constant sets the same flags, unless that is zero.
    let negated = bits.wrapping_neg() & size.max_value();
    let (alu_op, imm12) = match Imm12::maybe_from_u64(bits) {
        Some(imm12) => (alu_op, imm12),
        None => (opposite, Imm12::maybe_from_u64(negated)?),
    };
    Some(Inst::AluRRImm12 {
        alu_op,
        size,
        rd,
        rn,
        imm12,
    })
}

fn unary(op: UnaryOp, rd: Writable<Reg>, rn: Reg) -> Inst {
    use OperandSize::{Size32, Size64};

    let extend = |signed, from_bits| Inst::Extend {
        rd,
        rn,
        signed,
        from_bits,
        to_bits: if from_bits == 32 { 64 } else { 32 },
    };
    let on_bits = |op, size| Inst::BitRR { op, size, rd, rn };
    let to_float = |op| Inst::IntToFpu { op, rd, rn };
    let on_float = |fpu_op, size| Inst::FpuRR {
        fpu_op,
        size,
        rd,
        rn,
    };
    let round = |op| Inst::FpuRound { op, rd, rn };
    match op {
        UnaryOp::Copy => unreachable!("a copy takes its operand from anywhere"),
        UnaryOp::ZeroExtend(bits) => extend(false, bits),
        UnaryOp::SignExtend(bits) => extend(true, bits),
        UnaryOp::SwapBytes(16) => on_bits(BitOp::Rev16, Size32),
        UnaryOp::SwapBytes(32) => on_bits(BitOp::Rev32, Size32),
        UnaryOp::SwapBytes(_) => on_bits(BitOp::Rev64, Size64),
        UnaryOp::CountLeadingZeros => on_bits(BitOp::Clz, Size32),
        UnaryOp::IntToFloat(Width::W32) => to_float(IntToFpuOp::I32ToF64),
        UnaryOp::IntToFloat(Width::W64) => to_float(IntToFpuOp::I64ToF64),
        UnaryOp::FloatToInt => Inst::FpuToInt {
            op: FpuToIntOp::F64ToI64,
            rd,
            rn,
        },
        UnaryOp::Promote => on_float(FPUOp1::Cvt32To64, ScalarSize::Size32),
        UnaryOp::Demote => on_float(FPUOp1::Cvt64To32, ScalarSize::Size64),
        UnaryOp::Negate => on_float(FPUOp1::Neg, ScalarSize::Size64),
        UnaryOp::Abs => on_float(FPUOp1::Abs, ScalarSize::Size64),
        UnaryOp::Sqrt => on_float(FPUOp1::Sqrt, ScalarSize::Size64),
        UnaryOp::Floor => round(FpuRoundMode::Minus64),
        UnaryOp::Ceil => round(FpuRoundMode::Plus64),
        UnaryOp::Trunc => round(FpuRoundMode::Zero64),
        UnaryOp::Nearest => round(FpuRoundMode::Nearest64),
    }
}
