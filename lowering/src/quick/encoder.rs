//! What the back end needs of a target: its registers, and a few instructions for each operation.
//!
//! Every method takes any [`Source`], and uses the target's own scratch registers for those that an
//! instruction cannot take. A result may be in the same register as any of the operands.

use std::fmt::Display;

use cranelift_codegen::ir::{SourceLoc, Type};

use super::instruction::{Address, CheckedOp, Condition, FloatOp, IntOp, UnaryOp, Width};
use crate::listing::Line;

pub(crate) trait Encoder {
    const REGISTERS: Registers;

    /// The labels below `label_count` are taken.
    fn new(label_count: usize, listing: Listing) -> Self;
    fn listing(&mut self) -> &mut Listing;
    /// Where the next instruction goes.
    fn offset(&self) -> u32;
    fn finish(self) -> (Vec<u8>, Listing);

    fn new_label(&mut self) -> Label;
    fn bind(&mut self, label: Label);
    fn jump(&mut self, label: Label);
    fn branch_if(&mut self, condition: Condition<Source>, label: Label);
    /// `index` has a width of 32, and is unsigned.
    fn switch(&mut self, index: Source, labels: &[Label], default: Label);
    /// Gives an address at which `jump_to_address` reaches `label`.
    fn load_address(&mut self, result: Register, label: Label);
    fn jump_to_address(&mut self, address: Register);

    /// Links the frame pointer, saves `saved`, and makes room for `bytes` above the stack pointer.
    /// Gives the size of the whole frame.
    fn enter(&mut self, saved: RegisterSet, bytes: u32) -> usize;
    /// Undoes `enter`, and returns.
    fn leave(&mut self);
    /// Calls the address in [`Registers::int_scratch`].
    fn call(&mut self);

    /// Copies 64 bits, also between the two kinds of register. It keeps the flags, and both of the
    /// scratch registers in [`Registers`] unless one is `result`.
    fn copy(&mut self, result: Register, source: Source);
    /// A narrow integer is zero-extended. The address need not be aligned.
    fn load(&mut self, ty: Type, result: Register, address: Address<Source>);
    /// With a register and an address in the frame, it keeps all that `copy` does.
    fn store(&mut self, ty: Type, value: Source, address: Address<Source>);

    fn unary(&mut self, op: UnaryOp, result: Register, operand: Source);
    fn int(&mut self, op: IntOp, width: Width, result: Register, left: Source, right: Source);
    /// Sets the flags for `Test::Overflow(op)`.
    fn checked(&mut self, op: CheckedOp, result: Register, left: Source, right: Source);
    fn float(&mut self, op: FloatOp, result: Register, left: Source, right: Source);
    fn set_if(&mut self, result: Register, condition: Condition<Source>);
    /// `result` may be of either kind.
    fn select(&mut self, result: Register, condition: Condition<Source>, yes: Source, no: Source);
}

/// The roles of a target's registers, under its C convention.
pub(crate) struct Registers {
    /// The values get their homes among these two sets.
    pub caller_saved: RegisterSet,
    pub callee_saved: RegisterSet,
    pub int_arguments: &'static [Register],
    pub float_arguments: &'static [Register],
    pub int_result: Register,
    pub float_result: Register,
    /// These take a result whose home is in the frame. They are no value's home.
    pub int_scratch: Register,
    pub float_scratch: Register,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Source {
    Register(Register),
    /// The word that lies so many bytes above the stack pointer.
    Stack(u32),
    /// The address of that word.
    StackAddress(u32),
    Constant(u64),
}

/// The integer registers come first, and then the float registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Register(u8);

impl Register {
    pub const COUNT: usize = 64;
    const FIRST_FLOAT: u8 = 32;

    pub const fn int(number: u8) -> Register {
        Register(number)
    }

    pub const fn float(number: u8) -> Register {
        Register(Register::FIRST_FLOAT + number)
    }

    pub fn is_float(self) -> bool {
        self.0 >= Register::FIRST_FLOAT
    }

    /// Its number in an instruction.
    pub fn number(self) -> u8 {
        self.0 % Register::FIRST_FLOAT
    }

    pub fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct RegisterSet(u64);

impl RegisterSet {
    pub const INTS: RegisterSet = RegisterSet((1 << Register::FIRST_FLOAT) - 1);
    pub const FLOATS: RegisterSet = RegisterSet(!RegisterSet::INTS.0);

    /// Takes the numbers of integer registers, and those of float registers.
    pub const fn of(ints: &[u8], floats: &[u8]) -> RegisterSet {
        const fn mask(numbers: &[u8]) -> u64 {
            match numbers {
                [] => 0,
                [first, rest @ ..] => 1 << *first | mask(rest),
            }
        }
        RegisterSet(mask(ints) | mask(floats) << Register::FIRST_FLOAT)
    }

    pub fn contains(self, register: Register) -> bool {
        self.0 & 1 << register.0 != 0
    }

    pub fn insert(&mut self, register: Register) {
        self.0 |= 1 << register.0;
    }

    pub fn remove(&mut self, register: Register) {
        self.0 &= !(1 << register.0);
    }

    pub fn and(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 & other.0)
    }

    pub fn or(self, other: RegisterSet) -> RegisterSet {
        RegisterSet(self.0 | other.0)
    }

    pub fn count(self) -> u32 {
        self.0.count_ones()
    }

    /// How many of its members come before `register`.
    pub fn rank(self, register: Register) -> u32 {
        (self.0 & ((1 << register.0) - 1)).count_ones()
    }

    pub fn first(self) -> Option<Register> {
        (self.0 != 0).then(|| Register(self.0.trailing_zeros() as u8))
    }

    /// In ascending order.
    pub fn iter(mut self) -> impl Iterator<Item = Register> {
        std::iter::from_fn(move || {
            let first = self.first()?;
            self.remove(first);
            Some(first)
        })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Label(pub u32);

/// The code as text, if a dump wants it.
pub(crate) struct Listing {
    lines: Option<Vec<Line>>,
    /// The source location of the instructions that come next.
    location: Option<u32>,
    /// Where the next line begins, if it is the first of its location.
    offset: Option<u32>,
    /// The offsets at which source locations begin: that of each call, and the others if wanted.
    pub(super) locations: Vec<(u32, SourceLoc)>,
    locates_all: bool,
}

impl Listing {
    pub fn new(is_wanted: bool) -> Listing {
        Listing {
            lines: is_wanted.then(Vec::new),
            location: None,
            offset: None,
            locations: Vec::new(),
            locates_all: is_wanted,
        }
    }

    pub fn without_text(locates_all: bool) -> Listing {
        Listing {
            locates_all,
            ..Listing::new(false)
        }
    }

    pub(super) fn locates_all(&self) -> bool {
        self.locates_all
    }

    /// The instructions from `offset` on have `location`.
    pub(super) fn locate(&mut self, offset: u32, location: SourceLoc) {
        self.location = (!location.is_default()).then(|| location.bits());
        self.offset = Some(offset);
        self.locations.push((offset, location));
    }

    pub fn is_wanted(&self) -> bool {
        self.lines.is_some()
    }

    #[inline]
    pub fn instruction(&mut self, text: &dyn Display) {
        if let Some(lines) = &mut self.lines {
            push_line(
                lines,
                format_args!("  {text}"),
                self.location,
                self.offset.take(),
            );
        }
    }

    pub(super) fn label(&mut self, label: Label) {
        if let Some(lines) = &mut self.lines {
            push_line(lines, format_args!("label{}:", label.0), None, None);
        }
    }

    pub fn into_lines(self) -> Vec<Line> {
        self.lines.unwrap_or_default()
    }
}

#[cold]
fn push_line(
    lines: &mut Vec<Line>,
    text: std::fmt::Arguments<'_>,
    location: Option<u32>,
    offset: Option<u32>,
) {
    lines.push(Line {
        text: text.to_string(),
        location,
        offset,
    });
}
