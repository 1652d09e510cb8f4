//! Brings sources into registers, and addresses into the forms that loads and stores take.
//!
//! Nothing here changes the flags. A copy to an integer register touches no other register, so one
//! operand can wait in `x16` while the next is made in `x17`.

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::types::{F32, F64, I64};
use cranelift_codegen::isa::aarch64::inst::{
    ALUOp, AMode, ExtendOp, Imm12, Inst, OperandSize, SImm9, ScalarSize, ShiftOp, ShiftOpAndAmt,
    ShiftOpShiftImm, UImm12Scaled, stack_reg, vreg, xreg, zero_reg,
};
use cranelift_codegen::{Reg, Writable};

use super::{ACCESS, Aarch64, X16, X17};
use crate::quick::encoder::{Encoder, Register, Source};
use crate::quick::instruction::{Address, Width};

/// An aligned access of any size reaches so far above its base.
const PAGE_BYTES: u64 = 1 << 12;

pub(super) fn reg(register: Register) -> Reg {
    if register.is_float() {
        vreg(register.number())
    } else {
        xreg(register.number())
    }
}

pub(super) fn writable(register: Register) -> Writable<Reg> {
    Writable::from_reg(reg(register))
}

pub(super) fn operand_size(width: Width) -> OperandSize {
    match width {
        Width::W32 => OperandSize::Size32,
        Width::W64 => OperandSize::Size64,
    }
}

/// The type that is as large as `ty`, and of the same kind as `register`.
pub(super) fn as_held_in(ty: Type, register: Register) -> Type {
    match (register.is_float(), ty.bits()) {
        (true, 32) => F32,
        (true, _) => F64,
        (false, _) => ty.as_int(),
    }
}

/// None if an access of `ty` has no room for `offset`.
fn with_immediate(ty: Type, rn: Reg, offset: i64) -> Option<AMode> {
    if let Some(uimm12) = UImm12Scaled::maybe_from_i64(offset, ty) {
        return Some(AMode::UnsignedOffset { rn, uimm12 });
    }
    let simm9 = SImm9::maybe_from_i64(offset)?;
    Some(AMode::Unscaled { rn, simm9 })
}

impl Aarch64 {
    /// The register of `source` if that is of the same kind as `temporary`, or else a copy in
    /// `temporary`.
    pub(super) fn register_or(&mut self, temporary: Register, source: Source) -> Reg {
        if let Source::Register(register) = source
            && register.is_float() == temporary.is_float()
        {
            return reg(register);
        }
        self.copy(temporary, source);
        reg(temporary)
    }

    /// The same for `x17`, which may hold the constant already.
    pub(super) fn register_or_x17(&mut self, source: Source) -> Reg {
        let constant = match source {
            Source::Register(register) if !register.is_float() => return reg(register),
            Source::Constant(bits) => Some(bits),
            _ => None,
        };
        if constant.is_none() || constant != self.constant_in_x17 {
            self.copy_to_int(X17, source);
            self.constant_in_x17 = constant;
        }
        reg(X17)
    }

    /// `x17`, which the caller is about to overwrite.
    pub(super) fn take_x17(&mut self) -> Writable<Reg> {
        self.constant_in_x17 = None;
        writable(X17)
    }

    pub(super) fn copy_to_int(&mut self, result: Register, source: Source) {
        let rd = writable(result);
        match source {
            Source::Register(from) if from.is_float() => self.emit(Inst::MovFromVec {
                rd,
                rn: reg(from),
                idx: 0,
                size: ScalarSize::Size64,
            }),
            Source::Register(from) => self.emit(Inst::Mov {
                size: OperandSize::Size64,
                rd,
                rm: reg(from),
            }),
            Source::Stack(offset) => {
                let word = self.displaced(I64, stack_reg(), offset.into(), result);
                self.emit(Inst::gen_load(rd, word, I64, ACCESS));
            }
            Source::StackAddress(offset) => self.offset_from_stack(ALUOp::Add, rd, offset, result),
            Source::Constant(bits) => {
                for instruction in Inst::load_constant(rd, bits) {
                    self.emit(instruction);
                }
            }
        }
    }

    /// May use `x16`.
    pub(super) fn copy_to_float(&mut self, result: Register, source: Source) {
        let rd = writable(result);
        match source {
            Source::Register(from) if from.is_float() => {
                self.emit(Inst::FpuMove64 { rd, rn: reg(from) });
            }
            Source::Stack(offset) => {
                let word = self.displaced(F64, stack_reg(), offset.into(), X16);
                self.emit(Inst::gen_load(rd, word, F64, ACCESS));
            }
            _ => {
                let rn = match source {
                    Source::Constant(0) => zero_reg(),
                    _ => self.register_or(X16, source),
                };
                let size = ScalarSize::Size64;
                self.emit(Inst::MovToFpu { rd, rn, size });
            }
        }
    }

    /// Adds `bytes` to the stack pointer, or subtracts them, into `rd`.
    pub(super) fn offset_from_stack(
        &mut self,
        alu_op: ALUOp,
        rd: Writable<Reg>,
        bytes: u32,
        temporary: Register,
    ) {
        let size = OperandSize::Size64;
        let rn = stack_reg();
        if let Some(imm12) = Imm12::maybe_from_u64(bytes.into()) {
            return self.emit(Inst::AluRRImm12 {
                alu_op,
                size,
                rd,
                rn,
                imm12,
            });
        }
        // In the plain form with two registers, the stack pointer's number would mean zero.
        let rm = self.register_or(temporary, Source::Constant(bytes.into()));
        self.emit(Inst::AluRRRExtend {
            alu_op,
            size,
            rd,
            rn,
            rm,
            extendop: ExtendOp::UXTX,
        });
    }

    /// `base + offset`. An offset that is too large for the access goes into `temporary`.
    pub(super) fn displaced(
        &mut self,
        ty: Type,
        base: Reg,
        offset: i64,
        temporary: Register,
    ) -> AMode {
        with_immediate(ty, base, offset).unwrap_or_else(|| {
            let rm = self.register_or(temporary, Source::Constant(offset as u64));
            AMode::RegReg { rn: base, rm }
        })
    }

    /// For an access of `ty`. The result may name `x16` and `x17`.
    pub(super) fn address(&mut self, ty: Type, address: Address<Source>) -> AMode {
        let Address { base, shift, .. } = address;
        let offset = i64::from(address.offset);
        match address.index {
            None => self.plain_address(ty, base, offset),
            Some(Source::Constant(index)) => {
                self.plain_address(ty, base, offset.wrapping_add_unsigned(index << shift))
            }
            Some(index) => self.indexed_address(ty, base, index, shift, offset),
        }
    }

    fn plain_address(&mut self, ty: Type, base: Source, offset: i64) -> AMode {
        let (base, offset) = match base {
            Source::StackAddress(slot) => (stack_reg(), offset.wrapping_add(slot.into())),
            Source::Constant(bits) => {
                return self.constant_address(ty, bits.wrapping_add_signed(offset));
            }
            _ => (self.register_or_x17(base), offset),
        };
        self.displaced(ty, base, offset, X16)
    }

    /// Leaves the start of the page in `x17`, where the next address is likely to find it.
    fn constant_address(&mut self, ty: Type, address: u64) -> AMode {
        if let Some(known) = self.constant_in_x17
            && let Some(near) = with_immediate(ty, reg(X17), address.wrapping_sub(known) as i64)
        {
            return near;
        }
        let offset = address % PAGE_BYTES;
        let page = self.register_or_x17(Source::Constant(address - offset));
        self.displaced(ty, page, offset as i64, X16)
    }

    fn indexed_address(
        &mut self,
        ty: Type,
        base: Source,
        index: Source,
        shift: u8,
        offset: i64,
    ) -> AMode {
        let rn = self.register_or_x17(base);
        let rm = self.register_or(X16, index);
        if offset == 0 && shift == 0 {
            return AMode::RegReg { rn, rm };
        }
        if offset == 0 && 1 << shift == ty.bytes() {
            return AMode::RegScaled { rn, rm };
        }

        let amount = ShiftOpShiftImm::maybe_from_shift(shift.into()).expect("it is at most 3");
        self.emit(Inst::AluRRRShift {
            alu_op: ALUOp::Add,
            size: OperandSize::Size64,
            rd: writable(X16),
            rn,
            rm,
            shiftop: ShiftOpAndAmt::new(ShiftOp::LSL, amount),
        });
        let rn = reg(X16);
        with_immediate(ty, rn, offset).unwrap_or_else(|| {
            let rm = self.register_or_x17(Source::Constant(offset as u64));
            AMode::RegReg { rn, rm }
        })
    }
}
