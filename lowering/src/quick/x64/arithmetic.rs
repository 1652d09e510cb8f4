//! Arithmetic and conversions. Most instructions overwrite their first operand.

use std::num::NonZeroU8;

use cranelift_assembler_x64::{Fixed, TrapCode};

use super::conditions::Cc;
use super::operands::{as_immediate, as_int_register, at};
use super::{RAX, RCX, RDX, X64, XMM14, emit};
use crate::quick::encoder::{Encoder, Register, Source};
use crate::quick::instruction::{FloatOp, IntOp, UnaryOp, Width};

const SIGN_BIT: u64 = 1 << 63;

/// The immediates of `roundsd`.
const TO_NEAREST: u8 = 0;
const DOWNWARD: u8 = 1;
const UPWARD: u8 = 2;
const TOWARD_ZERO: u8 = 3;

/// Picks the form of an instruction by its width and its second operand.
macro_rules! arithmetic {
    (
        $encoder:ident, $width:ident, $to:ident, $right:ident,
        $byte32:ident, $byte64:ident, $long32:ident, $long64:ident, $plain32:ident, $plain64:ident
    ) => {
        if let Some(immediate) = as_immediate($right, $width) {
            match ($width, i8::try_from(immediate)) {
                (Width::W32, Ok(byte)) => emit!($encoder, $byte32($to, byte)),
                (Width::W64, Ok(byte)) => emit!($encoder, $byte64($to, byte)),
                (Width::W32, Err(_)) => emit!($encoder, $long32($to, immediate as u32)),
                (Width::W64, Err(_)) => emit!($encoder, $long64($to, immediate)),
            }
        } else {
            let right = $encoder.register_or_memory($right);
            match $width {
                Width::W32 => emit!($encoder, $plain32($to, right)),
                Width::W64 => emit!($encoder, $plain64($to, right)),
            }
        }
    };
}

impl X64 {
    pub(super) fn int_operation(
        &mut self,
        op: IntOp,
        width: Width,
        result: Register,
        left: Source,
        right: Source,
    ) {
        if op == IntOp::Add
            && let Some(base) = as_int_register(left)
            && let Some(offset) = as_immediate(right, width)
        {
            return match width {
                Width::W32 => emit!(self, leal_rm(result.number(), at(base, offset))),
                Width::W64 => emit!(self, leaq_rm(result.number(), at(base, offset))),
            };
        }
        match op {
            IntOp::ShiftLeft | IntOp::ShiftRight | IntOp::ShiftRightUnsigned => {
                self.shift(op, width, result, left, right);
            }
            IntOp::Divide | IntOp::Remainder => self.divide(op, result, left, right),
            _ => self.two_address(op, width, result, left, right),
        }
    }

    pub(super) fn add_constant(&mut self, width: Width, register: u8, addend: i32) {
        let register = Register::int(register);
        let addend = Source::Constant(i64::from(addend) as u64);
        self.two_address(
            IntOp::Add,
            width,
            register,
            Source::Register(register),
            addend,
        );
    }

    /// The flags are those of the operation afterwards.
    pub(super) fn two_address(
        &mut self,
        op: IntOp,
        width: Width,
        result: Register,
        mut left: Source,
        mut right: Source,
    ) {
        if right == Source::Register(result) && left != right {
            if op.commutes() {
                std::mem::swap(&mut left, &mut right);
            } else {
                right = Source::Register(Register::int(self.copy_to_r11(right)));
            }
        }
        self.copy(result, left);

        let to = result.number();
        match op {
            IntOp::Add => arithmetic!(
                self,
                width,
                to,
                right,
                addl_mi_sxb,
                addq_mi_sxb,
                addl_mi,
                addq_mi_sxl,
                addl_rm,
                addq_rm
            ),
            IntOp::Subtract => arithmetic!(
                self,
                width,
                to,
                right,
                subl_mi_sxb,
                subq_mi_sxb,
                subl_mi,
                subq_mi_sxl,
                subl_rm,
                subq_rm
            ),
            IntOp::And => arithmetic!(
                self,
                width,
                to,
                right,
                andl_mi_sxb,
                andq_mi_sxb,
                andl_mi,
                andq_mi_sxl,
                andl_rm,
                andq_rm
            ),
            IntOp::Or => arithmetic!(
                self, width, to, right, orl_mi_sxb, orq_mi_sxb, orl_mi, orq_mi_sxl, orl_rm, orq_rm
            ),
            IntOp::Xor => arithmetic!(
                self,
                width,
                to,
                right,
                xorl_mi_sxb,
                xorq_mi_sxb,
                xorl_mi,
                xorq_mi_sxl,
                xorl_rm,
                xorq_rm
            ),
            IntOp::Multiply => {
                let right = self.register_or_memory(right);
                match width {
                    Width::W32 => emit!(self, imull_rm(to, right)),
                    Width::W64 => emit!(self, imulq_rm(to, right)),
                }
            }
            _ => unreachable!("{op:?} needs particular registers"),
        }
    }

    fn shift(&mut self, op: IntOp, width: Width, result: Register, value: Source, count: Source) {
        let to = result.number();
        if let Source::Constant(count) = count {
            let count = count as u8;
            self.copy_of_width(width, result, value);
            return match (op, width) {
                (IntOp::ShiftLeft, Width::W32) => emit!(self, shll_mi(to, count)),
                (IntOp::ShiftLeft, Width::W64) => emit!(self, shlq_mi(to, count)),
                (IntOp::ShiftRight, Width::W32) => emit!(self, sarl_mi(to, count)),
                (IntOp::ShiftRight, Width::W64) => emit!(self, sarq_mi(to, count)),
                (_, Width::W32) => emit!(self, shrl_mi(to, count)),
                (_, Width::W64) => emit!(self, shrq_mi(to, count)),
            };
        }

        // The count must be in `rcx`, whose own value waits in `r11`.
        let rax = Register::int(RAX);
        let rcx = Register::int(RCX);
        self.copy_of_width(width, rax, value);
        let r11 = self.copy_to_r11(Source::Register(rcx));
        self.copy(rcx, count);
        match (op, width) {
            (IntOp::ShiftLeft, Width::W32) => emit!(self, shll_mc(RAX, Fixed(RCX))),
            (IntOp::ShiftLeft, Width::W64) => emit!(self, shlq_mc(RAX, Fixed(RCX))),
            (IntOp::ShiftRight, Width::W32) => emit!(self, sarl_mc(RAX, Fixed(RCX))),
            (IntOp::ShiftRight, Width::W64) => emit!(self, sarq_mc(RAX, Fixed(RCX))),
            (_, Width::W32) => emit!(self, shrl_mc(RAX, Fixed(RCX))),
            (_, Width::W64) => emit!(self, shrq_mc(RAX, Fixed(RCX))),
        }
        emit!(self, movq_rm(RCX, r11));
        self.copy(result, Source::Register(rax));
    }

    /// A shift by 0 does not clear the upper half of its register, so the copy before it does.
    fn copy_of_width(&mut self, width: Width, result: Register, value: Source) {
        match width {
            Width::W32 => self.unary_operation(UnaryOp::ZeroExtend(32), result, value),
            Width::W64 => self.copy(result, value),
        }
    }

    /// `idiv` takes `rax` and `rdx`. The value of `rdx` waits in `xmm14`.
    fn divide(&mut self, op: IntOp, result: Register, dividend: Source, divisor: Source) {
        self.copy(Register::int(RAX), dividend);
        self.copy_to_r11(divisor);
        let divisor = self.take_r11();
        if op == IntOp::Remainder {
            // The least int32 divided by -1 would trap, and 1 leaves the same remainder.
            let ready = self.new_label();
            emit!(self, cmpl_mi_sxb(divisor, -1i8));
            self.jump_if(Cc::NotEqual, ready);
            emit!(self, negl_m(divisor));
            self.bind(ready);
        }
        emit!(self, movq_a(XMM14, RDX));
        emit!(self, cltd_zo(Fixed(RDX), Fixed(RAX)));
        emit!(
            self,
            idivl_m(Fixed(RAX), Fixed(RDX), divisor, TrapCode(NonZeroU8::MIN))
        );
        if op == IntOp::Remainder {
            emit!(self, movl_rm(RAX, RDX));
        }
        emit!(self, movq_b(RDX, XMM14));
        self.copy(result, Source::Register(Register::int(RAX)));
    }

    pub(super) fn float_operation(
        &mut self,
        op: FloatOp,
        result: Register,
        left: Source,
        mut right: Source,
    ) {
        let is_extreme = matches!(op, FloatOp::Min | FloatOp::Max);
        // The bitwise instructions of `min` and `max` would need an aligned address.
        if right == Source::Register(result) || is_extreme {
            self.copy(Register::float(XMM14), right);
            right = Source::Register(Register::float(XMM14));
        }
        self.copy(result, left);

        let to = result.number();
        let right = self.float_or_memory(right);
        match op {
            FloatOp::Add => emit!(self, addsd_a(to, right)),
            FloatOp::Subtract => emit!(self, subsd_a(to, right)),
            FloatOp::Multiply => emit!(self, mulsd_a(to, right)),
            FloatOp::Divide => emit!(self, divsd_a(to, right)),
            FloatOp::Min | FloatOp::Max => self.extreme(op, to),
        }
    }

    /// `minsd` and `maxsd` give their second operand for NaN and for two zeros.
    fn extreme(&mut self, op: FloatOp, to: u8) {
        let differ = self.new_label();
        let has_nan = self.new_label();
        let done = self.new_label();
        emit!(self, ucomisd_a(to, XMM14));
        self.jump_if(Cc::NotEqual, differ);
        self.jump_if(Cc::Parity, has_nan);

        // They are equal, so at most their signs differ.
        match op {
            FloatOp::Min => emit!(self, orps_a(to, XMM14)),
            _ => emit!(self, andps_a(to, XMM14)),
        }
        self.jump(done);

        self.bind(has_nan);
        emit!(self, addsd_a(to, XMM14));
        self.jump(done);

        self.bind(differ);
        match op {
            FloatOp::Min => emit!(self, minsd_a(to, XMM14)),
            _ => emit!(self, maxsd_a(to, XMM14)),
        }
        self.bind(done);
    }

    pub(super) fn unary_operation(&mut self, op: UnaryOp, result: Register, operand: Source) {
        let to = result.number();
        match op {
            UnaryOp::Copy => self.copy(result, operand),
            UnaryOp::ZeroExtend(bits) => {
                let from = self.register_or_memory(operand);
                match bits {
                    8 => emit!(self, movzbl_rm(to, from)),
                    16 => emit!(self, movzwl_rm(to, from)),
                    _ => emit!(self, movl_rm(to, from)),
                }
            }
            UnaryOp::SignExtend(bits) => {
                let from = self.register_or_memory(operand);
                match bits {
                    8 => emit!(self, movsbl_rm(to, from)),
                    16 => emit!(self, movswl_rm(to, from)),
                    _ => emit!(self, movslq_rm(to, from)),
                }
            }
            UnaryOp::SwapBytes(bits) => {
                self.copy(result, operand);
                match bits {
                    16 => emit!(self, rolw_mi(to, 8u8)),
                    32 => emit!(self, bswapl_o(to)),
                    _ => emit!(self, bswapq_o(to)),
                }
            }
            UnaryOp::CountLeadingZeros => self.count_leading_zeros(result, operand),
            UnaryOp::IntToFloat(width) => {
                let from = self.register_or_memory(operand);
                // The conversion would otherwise wait for the register's old value.
                emit!(self, xorps_a(to, to));
                match width {
                    Width::W32 => emit!(self, cvtsi2sdl_a(to, from)),
                    Width::W64 => emit!(self, cvtsi2sdq_a(to, from)),
                }
            }
            UnaryOp::FloatToInt => self.float_to_int(to, operand),
            UnaryOp::Promote | UnaryOp::Demote | UnaryOp::Sqrt => {
                self.copy(result, operand);
                match op {
                    UnaryOp::Promote => emit!(self, cvtss2sd_a(to, to)),
                    UnaryOp::Demote => emit!(self, cvtsd2ss_a(to, to)),
                    _ => emit!(self, sqrtsd_a(to, to)),
                }
            }
            UnaryOp::Negate => {
                self.copy(result, operand);
                let mask = self.float_or_memory(Source::Constant(SIGN_BIT));
                emit!(self, xorps_a(to, mask));
            }
            UnaryOp::Abs => {
                self.copy(result, operand);
                let mask = self.float_or_memory(Source::Constant(!SIGN_BIT));
                emit!(self, andps_a(to, mask));
            }
            UnaryOp::Floor => self.round(result, operand, DOWNWARD),
            UnaryOp::Ceil => self.round(result, operand, UPWARD),
            UnaryOp::Trunc => self.round(result, operand, TOWARD_ZERO),
            UnaryOp::Nearest => self.round(result, operand, TO_NEAREST),
        }
    }

    fn round(&mut self, result: Register, operand: Source, mode: u8) {
        self.copy(result, operand);
        emit!(self, roundsd_rmi(result.number(), result.number(), mode));
    }

    /// `bsr` gives the place of the highest bit, which is the count xor 31. For 0 it gives nothing.
    fn count_leading_zeros(&mut self, result: Register, operand: Source) {
        let to = result.number();
        let from = self.register_or_memory(operand);
        emit!(self, bsrl_rm(to, from));
        let for_zero = self.copy_to_r11(Source::Constant(32 ^ 31));
        emit!(self, cmovel_rm(to, for_zero));
        emit!(self, xorl_mi_sxb(to, 31i8));
    }

    /// `cvttsd2si` gives the least integer for NaN and for all that is out of range.
    fn float_to_int(&mut self, to: u8, operand: Source) {
        let float = X64::REGISTERS.float_scratch;
        let done = self.new_label();
        self.copy(float, operand);
        emit!(self, cvttsd2si_aq(to, float.number()));
        emit!(self, cmpq_mi_sxb(to, 1i8));
        self.jump_if(Cc::NoOverflow, done);

        emit!(self, xorps_a(XMM14, XMM14));
        emit!(self, ucomisd_a(float.number(), XMM14));
        let greatest = self.copy_to_r11(Source::Constant(i64::MAX as u64));
        self.move_if(Cc::Above, to, greatest.into());
        let zero = self.copy_to_r11(Source::Constant(0));
        self.move_if(Cc::Parity, to, zero.into());
        self.bind(done);
    }
}
