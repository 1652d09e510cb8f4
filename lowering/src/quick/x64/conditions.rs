//! Tests, and the three kinds of instruction that read their flags.

use cranelift_assembler_x64::inst;
use cranelift_codegen::ir::condcodes::{CondCode, FloatCC, IntCC};

use super::operands::{RegisterOrMemory, as_immediate};
use super::{RAX, X64, emit};
use crate::quick::encoder::{Encoder, Label, Source};
use crate::quick::instruction::{Condition, Test, Width};

/// A row is a condition, its opposite, and the instructions that jump, set and move on it.
macro_rules! condition_codes {
    ($($name:ident, $opposite:ident: $jump:ident, $set:ident, $move:ident;)*) => {
        #[derive(Clone, Copy)]
        pub(super) enum Cc { $($name),* }

        impl Cc {
            pub fn opposite(self) -> Cc {
                match self { $(Cc::$name => Cc::$opposite),* }
            }
        }

        impl X64 {
            pub(super) fn jump_if(&mut self, cc: Cc, label: Label) {
                let mnemonic = match cc {
                    $(Cc::$name => {
                        let jump = inst::$jump::new(0);
                        jump.encode(&mut self.bytes);
                        jump.mnemonic()
                    })*
                };
                self.refer_to(label, &mnemonic);
            }

            pub(super) fn set_byte_if(&mut self, cc: Cc, to: u8) {
                match cc { $(Cc::$name => emit!(self, $set(to))),* }
            }

            pub(super) fn move_if(&mut self, cc: Cc, to: u8, from: RegisterOrMemory) {
                match cc { $(Cc::$name => emit!(self, $move(to, from))),* }
            }
        }
    };
}

condition_codes! {
    Equal, NotEqual: je_d32, sete_m, cmoveq_rm;
    NotEqual, Equal: jne_d32, setne_m, cmovneq_rm;
    Less, GreaterOrEqual: jl_d32, setl_m, cmovlq_rm;
    GreaterOrEqual, Less: jge_d32, setge_m, cmovgeq_rm;
    Greater, LessOrEqual: jg_d32, setg_m, cmovgq_rm;
    LessOrEqual, Greater: jle_d32, setle_m, cmovleq_rm;
    Below, AboveOrEqual: jb_d32, setb_m, cmovbq_rm;
    AboveOrEqual, Below: jae_d32, setae_m, cmovaeq_rm;
    Above, BelowOrEqual: ja_d32, seta_m, cmovaq_rm;
    BelowOrEqual, Above: jbe_d32, setbe_m, cmovbeq_rm;
    Overflow, NoOverflow: jo_d32, seto_m, cmovoq_rm;
    NoOverflow, Overflow: jno_d32, setno_m, cmovnoq_rm;
    Parity, NoParity: jp_d32, setp_m, cmovpq_rm;
    NoParity, Parity: jnp_d32, setnp_m, cmovnpq_rm;
}

impl X64 {
    /// Sets the flags, and says which of them mean that the condition holds. It may use `rax`.
    pub(super) fn test(&mut self, condition: Condition<Source>) -> Cc {
        let cc = match condition.test {
            Test::Int {
                cc,
                width,
                left,
                right,
            } => self.compare(cc, width, left, right),
            Test::Bits { width, left, right } => self.test_bits(width, left, right),
            Test::Float { cc, left, right } => self.compare_floats(cc, left, right),
            Test::Overflow(_) => Cc::Overflow,
        };
        if condition.is_negated {
            cc.opposite()
        } else {
            cc
        }
    }

    fn compare(&mut self, cc: IntCC, width: Width, left: Source, right: Source) -> Cc {
        if as_immediate(left, width).is_some() && as_immediate(right, width).is_none() {
            return self.compare(cc.swap_args(), width, right, left);
        }
        if let Some(immediate) = as_immediate(right, width) {
            let left = self.register_or_memory(left);
            match (width, i8::try_from(immediate)) {
                (Width::W32, Ok(byte)) => emit!(self, cmpl_mi_sxb(left, byte)),
                (Width::W64, Ok(byte)) => emit!(self, cmpq_mi_sxb(left, byte)),
                (Width::W32, Err(_)) => emit!(self, cmpl_mi(left, immediate as u32)),
                (Width::W64, Err(_)) => emit!(self, cmpq_mi(left, immediate)),
            }
        } else {
            let left = self.other_register(left);
            let right = self.register_or_memory(right);
            match width {
                Width::W32 => emit!(self, cmpl_rm(left, right)),
                Width::W64 => emit!(self, cmpq_rm(left, right)),
            }
        }
        match cc {
            IntCC::Equal => Cc::Equal,
            IntCC::NotEqual => Cc::NotEqual,
            IntCC::SignedLessThan => Cc::Less,
            IntCC::SignedLessThanOrEqual => Cc::LessOrEqual,
            IntCC::SignedGreaterThan => Cc::Greater,
            IntCC::SignedGreaterThanOrEqual => Cc::GreaterOrEqual,
            IntCC::UnsignedLessThan => Cc::Below,
            IntCC::UnsignedLessThanOrEqual => Cc::BelowOrEqual,
            IntCC::UnsignedGreaterThan => Cc::Above,
            IntCC::UnsignedGreaterThanOrEqual => Cc::AboveOrEqual,
        }
    }

    fn test_bits(&mut self, width: Width, left: Source, right: Source) -> Cc {
        if left == right && matches!(left, Source::Stack(_)) {
            return self.compare(IntCC::NotEqual, width, left, Source::Constant(0));
        }
        if let Some(mask) = as_immediate(right, width) {
            let left = self.register_or_memory(left);
            match width {
                Width::W32 => emit!(self, testl_mi(left, mask as u32)),
                Width::W64 => emit!(self, testq_mi(left, mask)),
            }
        } else {
            let left = self.other_register(left);
            let right = self.register_or_memory(right);
            match width {
                Width::W32 => emit!(self, testl_mr(right, left)),
                Width::W64 => emit!(self, testq_mr(right, left)),
            }
        }
        Cc::NotEqual
    }

    /// NaN sets the flags for below, equal and parity at once, so `a < b` is tested as `b` above
    /// `a`.
    fn compare_floats(&mut self, cc: FloatCC, left: Source, right: Source) -> Cc {
        let first = match right {
            Source::Register(register) => register,
            _ => X64::REGISTERS.float_scratch,
        };
        self.copy(first, right);
        let second = self.float_or_memory(left);
        emit!(self, ucomisd_a(first.number(), second));
        match cc {
            FloatCC::LessThan => Cc::Above,
            FloatCC::LessThanOrEqual => Cc::AboveOrEqual,
            FloatCC::Ordered => Cc::NoParity,
            FloatCC::Unordered => Cc::Parity,
            FloatCC::Equal => {
                let r11 = self.take_r11();
                self.set_byte_if(Cc::Equal, RAX);
                self.set_byte_if(Cc::NoParity, r11);
                emit!(self, testb_mr(RAX, r11));
                Cc::NotEqual
            }
            _ => unreachable!("selection refuses {cc}"),
        }
    }
}
