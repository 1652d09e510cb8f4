//! Brings sources into the forms that instructions take, through `r11`, `rax` and `xmm14`.

use cranelift_assembler_x64::{
    Amode, AmodeOffsetPlusKnownOffset, GprMem, NonRspGpr, Scale, XmmMem,
};

use super::{R11, RAX, RSP, X64, XMM14, emit};
use crate::quick::encoder::{Encoder, Register, Source};
use crate::quick::instruction::{Address, Width};

pub(super) type RegisterOrMemory = GprMem<u8, u8>;

pub(super) fn at(base: u8, offset: i32) -> Amode<u8> {
    let simm32 = AmodeOffsetPlusKnownOffset {
        simm32: offset.into(),
        offset: None,
    };
    Amode::ImmReg {
        base,
        simm32,
        trap: None,
    }
}

pub(super) fn indexed(base: u8, index: u8, scale: Scale, offset: i32) -> Amode<u8> {
    let index = NonRspGpr::new(index);
    Amode::ImmRegRegShift {
        base,
        index,
        scale,
        simm32: offset.into(),
        trap: None,
    }
}

/// An instruction of 64 bits extends its immediate by the sign.
pub(super) fn as_immediate(source: Source, width: Width) -> Option<i32> {
    match (source, width) {
        (Source::Constant(bits), Width::W32) => Some(bits as i32),
        (Source::Constant(bits), Width::W64) => i32::try_from(bits as i64).ok(),
        _ => None,
    }
}

pub(super) fn as_int_register(source: Source) -> Option<u8> {
    match source {
        Source::Register(register) if !register.is_float() => Some(register.number()),
        _ => None,
    }
}

impl X64 {
    /// `r11`, which the caller is about to overwrite.
    pub(super) fn take_r11(&mut self) -> u8 {
        self.constant_in_r11 = None;
        R11
    }

    /// Keeps the flags.
    pub(super) fn load_constant(&mut self, to: u8, bits: u64) {
        if let Ok(unsigned) = u32::try_from(bits) {
            emit!(self, movl_oi(to, unsigned));
        } else if let Ok(signed) = i32::try_from(bits as i64) {
            emit!(self, movq_mi_sxl(to, signed));
        } else {
            emit!(self, movabsq_oi(to, bits));
        }
    }

    /// Puts `source` into `r11`, even if it is in another register.
    pub(super) fn copy_to_r11(&mut self, source: Source) -> u8 {
        let constant = match source {
            Source::Constant(bits) => Some(bits),
            _ => None,
        };
        if constant.is_none() || constant != self.constant_in_r11 {
            self.copy(Register::int(R11), source);
            self.constant_in_r11 = constant;
        }
        R11
    }

    /// May use `r11`.
    pub(super) fn register(&mut self, source: Source) -> u8 {
        as_int_register(source).unwrap_or_else(|| self.copy_to_r11(source))
    }

    /// For a second operand. May use `rax`.
    pub(super) fn other_register(&mut self, source: Source) -> u8 {
        as_int_register(source).unwrap_or_else(|| {
            self.copy(Register::int(RAX), source);
            RAX
        })
    }

    /// May use `r11`.
    pub(super) fn register_or_memory(&mut self, source: Source) -> RegisterOrMemory {
        match source {
            Source::Stack(offset) => GprMem::Mem(at(RSP, offset as i32)),
            _ => GprMem::Gpr(self.register(source)),
        }
    }

    /// May use `xmm14` and `r11`.
    pub(super) fn float_or_memory(&mut self, source: Source) -> XmmMem<u8, u8> {
        match source {
            Source::Stack(offset) => XmmMem::Mem(at(RSP, offset as i32)),
            Source::Register(register) if register.is_float() => XmmMem::Xmm(register.number()),
            _ => {
                self.copy(Register::float(XMM14), source);
                XmmMem::Xmm(XMM14)
            }
        }
    }

    /// The result may name `r11`. `rax` is free again afterwards.
    pub(super) fn address(&mut self, address: Address<Source>) -> Amode<u8> {
        let Address {
            base,
            index,
            shift,
            offset,
        } = address;
        let Some(index) = index else {
            let (base, offset) = self.base(base, offset);
            return at(base, offset);
        };
        if let Source::Constant(bits) = index
            && let Ok(offset) =
                i32::try_from((bits << shift).wrapping_add_signed(offset.into()) as i64)
        {
            return self.address(Address::of(base, offset));
        }

        let (base, offset) = self.base(base, offset);
        let index = self.other_register(index);
        let whole = indexed(base, index, Scale::new(shift), offset);
        if index != RAX {
            return whole;
        }
        let r11 = self.take_r11();
        emit!(self, leaq_rm(r11, whole));
        at(r11, 0)
    }

    /// A register and a displacement whose sum is `source + offset`.
    fn base(&mut self, source: Source, offset: i32) -> (u8, i32) {
        if let Source::StackAddress(slot) = source
            && let Some(sum) = offset.checked_add_unsigned(slot)
        {
            return (RSP, sum);
        }
        if let Source::Constant(bits) = source
            && let Some(known) = self.constant_in_r11
            && let Ok(distance) =
                i32::try_from(bits.wrapping_sub(known).wrapping_add_signed(offset.into()) as i64)
        {
            return (R11, distance);
        }
        (self.register(source), offset)
    }
}
