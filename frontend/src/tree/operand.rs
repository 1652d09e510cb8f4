//! The operands of operations. An operand's type says what the operation does with it.

use std::fmt;

use super::{NodeId, RuntimeFunction};

/// A register that is read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reg(pub u16);

impl Reg {
    /// The running closure. Never written.
    pub const CALLEE: Reg = Reg(0);
    /// Written only by `CoerceThis` and, in a derived constructor, after `super()`.
    pub const THIS: Reg = Reg(1);
    /// `undefined` in a call. A coroutine is resumed by calling its closure with the coroutine
    /// here, and with the value that it is sent in `THIS`.
    pub const NEW_TARGET: Reg = Reg(2);
    /// The context that the closure captured. Never written: a scope with a context has a register
    /// of its own.
    pub const CONTEXT: Reg = Reg(3);
    pub const FIRST_PARAMETER: Reg = Reg(4);

    #[inline]
    pub fn index(self) -> usize {
        usize::from(self.0)
    }
}

/// A register that is written, after all reads and only if the operation does not throw.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dst(pub Reg);

/// Consecutive registers that are read.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Regs {
    pub first: Reg,
    pub count: u16,
}

impl Regs {
    pub fn iter(self) -> impl ExactSizeIterator<Item = Reg> {
        (self.first.0..self.first.0 + self.count).map(Reg)
    }
}

/// Consecutive registers that are written.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dsts(pub Regs);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Immediate {
    Undefined,
    Null,
    True,
    False,
    /// An uninitialized binding or an elision. Only moves, context slots, `CheckInitialized`,
    /// `Test` for the hole, `CreateArray`, `Suspend` and runtime functions that say so may be given
    /// it.
    Hole,
}

/// A question about a value that runs no JavaScript.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ValueTest {
    Falsy,
    Undefined,
    Null,
    Nullish,
    Hole,
    /// Any object, functions included.
    Object,
    Number,
    String,
    Boolean,
    Symbol,
    BigInt,
    Callable,
    /// `typeof value === "object"`.
    TypeofObject,
}

/// How an operation uses a register.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
}

pub trait Operand: Copy {
    fn registers(self, _visit: &mut impl FnMut(Access, Reg)) {}
    fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result;
}

impl Operand for Reg {
    fn registers(self, visit: &mut impl FnMut(Access, Reg)) {
        visit(Access::Read, self);
    }

    fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{self}")
    }
}

impl fmt::Display for Reg {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match ["callee", "this", "new.target", "context"].get(self.index()) {
            Some(name) => f.write_str(name),
            None => write!(f, "r{}", self.0 - Reg::FIRST_PARAMETER.0),
        }
    }
}

impl Operand for Dst {
    fn registers(self, visit: &mut impl FnMut(Access, Reg)) {
        visit(Access::Write, self.0);
    }

    fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.print(f)
    }
}

impl Operand for Regs {
    fn registers(self, visit: &mut impl FnMut(Access, Reg)) {
        self.iter()
            .for_each(|register| visit(Access::Read, register));
    }

    fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.count {
            0 => f.write_str("()"),
            1 => write!(f, "({})", self.first),
            count => write!(f, "({}..{})", self.first, Reg(self.first.0 + count - 1)),
        }
    }
}

impl Operand for Dsts {
    fn registers(self, visit: &mut impl FnMut(Access, Reg)) {
        self.0
            .iter()
            .for_each(|register| visit(Access::Write, register));
    }

    fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.print(f)
    }
}

macro_rules! index_operands {
    ($($(#[$doc:meta])* $name:ident $format:literal;)*) => {$(
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Operand for $name {
            fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, $format, self.0)
            }
        }
    )*};
}

index_operands! {
    /// An index into the constant pool.
    ConstantId "k{}";
    /// An index into the function's inner functions.
    FunctionId "f{}";
    /// An index into the function's switch tables.
    TableId "table{}";
    /// The index of an instruction.
    Offset "@{}";
    /// Records the kinds of operands and results.
    HintSlot "[hint {}]";
    /// Records a count and the targets.
    CallSlot "[call {}]";
    /// An inline cache for one named property or global.
    PropertySlot "[property {}]";
    /// An inline cache for computed keys.
    ElementSlot "[element {}]";
    /// Holds the shape or element kind of a literal.
    LiteralSlot "[literal {}]";
}

macro_rules! plain_operands {
    ($($type:ty),*) => {$(
        impl Operand for $type {
            fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                write!(f, "{self:?}")
            }
        }
    )*};
}

pub(super) use plain_operands;

plain_operands!(bool, u16, u32, i32, Immediate, ValueTest, RuntimeFunction);

impl Operand for NodeId {
    fn print(self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "#{}", self.0)
    }
}
