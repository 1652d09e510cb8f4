//! The instructions that selection makes, of which each is a few machine instructions.
//!
//! An integer that is narrower than 64 bits is held zero-extended, in a register and in the frame.
//! An operand of width 32 is the exception: only its low half may be read.

use cranelift_codegen::ir::condcodes::{FloatCC, IntCC};
use cranelift_codegen::ir::{Block, JumpTable, Type, Value};

pub(super) enum Instruction {
    /// Defines the block's parameters.
    Begin(Block),
    Unary {
        op: UnaryOp,
        result: Value,
        operand: Value,
    },
    Int {
        op: IntOp,
        width: Width,
        result: Value,
        left: Value,
        right: Value,
    },
    /// Has a width of 32, and is followed by a branch on [`Test::Overflow`].
    Checked {
        op: CheckedOp,
        result: Value,
        left: Value,
        right: Value,
    },
    Float {
        op: FloatOp,
        result: Value,
        left: Value,
        right: Value,
    },
    Load {
        ty: Type,
        result: Value,
        address: Address<Value>,
    },
    Store {
        ty: Type,
        value: Value,
        address: Address<Value>,
    },
    /// Gives 1 or 0.
    SetIf {
        result: Value,
        condition: Condition<Value>,
    },
    Select {
        result: Value,
        condition: Condition<Value>,
        yes: Value,
        no: Value,
    },
    Call {
        result: Option<Value>,
        callee: Value,
        arguments: List,
        preserves_registers: bool,
    },
    BranchIf {
        condition: Condition<Value>,
        target: Block,
    },
    Jump {
        target: Block,
        arguments: List,
    },
    Switch {
        index: Value,
        table: JumpTable,
    },
    Return(Option<Value>),
}

/// A run of [`Selection::lists`](super::select::Selection::lists).
#[derive(Clone, Copy, Default)]
pub(super) struct List {
    pub start: u32,
    pub length: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Width {
    W32,
    W64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum UnaryOp {
    /// Keeps all 64 bits. It may move them between an integer and a float register.
    Copy,
    /// Keeps so many low bits: 8, 16 or 32. The operand may be in a float register.
    ZeroExtend(u8),
    /// From 8 or 16 bits to 32, or from 32 to 64.
    SignExtend(u8),
    /// Of so many bits: 16, 32 or 64.
    SwapBytes(u8),
    /// Of 32 bits.
    CountLeadingZeros,
    /// From a signed integer.
    IntToFloat(Width),
    /// To 64 signed bits, toward zero. It saturates, and NaN gives 0.
    FloatToInt,
    /// From a 32-bit float.
    Promote,
    Demote,
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    Nearest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum IntOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    /// The three shifts take their count modulo the width.
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    /// Signed, of width 32. The divisor is not 0, and the quotient fits.
    Divide,
    /// Signed, of width 32. The divisor is not 0.
    Remainder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum CheckedOp {
    Add,
    Subtract,
    Multiply,
}

/// On 64-bit floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    /// These two give NaN if an operand is NaN, and take -0 as less than 0.
    Min,
    Max,
}

/// `base + (index << shift) + offset`, where the index has 64 bits and the shift is at most 3.
#[derive(Clone, Copy)]
pub(crate) struct Address<V> {
    pub base: V,
    pub index: Option<V>,
    pub shift: u8,
    pub offset: i32,
}

#[derive(Clone, Copy)]
pub(crate) struct Condition<V> {
    pub test: Test<V>,
    pub is_negated: bool,
}

#[derive(Clone, Copy)]
pub(crate) enum Test<V> {
    Int {
        cc: IntCC,
        width: Width,
        left: V,
        right: V,
    },
    /// Holds if `left & right` is not zero.
    Bits { width: Width, left: V, right: V },
    /// `cc` is `Equal`, `LessThan`, `LessThanOrEqual`, `Ordered` or `Unordered`.
    Float { cc: FloatCC, left: V, right: V },
    /// Holds if the checked instruction just before has overflowed.
    Overflow(CheckedOp),
}

impl IntOp {
    pub fn commutes(self) -> bool {
        matches!(
            self,
            IntOp::Add | IntOp::Multiply | IntOp::And | IntOp::Or | IntOp::Xor
        )
    }
}

impl<V: Copy> Address<V> {
    pub fn of(base: V, offset: i32) -> Address<V> {
        Address {
            base,
            index: None,
            shift: 0,
            offset,
        }
    }

    pub fn map<W>(self, convert: impl Fn(V) -> W) -> Address<W> {
        Address {
            base: convert(self.base),
            index: self.index.map(convert),
            shift: self.shift,
            offset: self.offset,
        }
    }
}

impl<V: Copy> Condition<V> {
    pub fn negated(self) -> Condition<V> {
        Condition {
            is_negated: !self.is_negated,
            ..self
        }
    }

    pub fn map<W>(self, convert: impl Fn(V) -> W) -> Condition<W> {
        let test = match self.test {
            Test::Int {
                cc,
                width,
                left,
                right,
            } => Test::Int {
                cc,
                width,
                left: convert(left),
                right: convert(right),
            },
            Test::Bits { width, left, right } => Test::Bits {
                width,
                left: convert(left),
                right: convert(right),
            },
            Test::Float { cc, left, right } => Test::Float {
                cc,
                left: convert(left),
                right: convert(right),
            },
            Test::Overflow(op) => Test::Overflow(op),
        };
        Condition {
            test,
            is_negated: self.is_negated,
        }
    }
}
