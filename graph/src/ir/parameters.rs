//! The small enums that tell the variants of one operator apart.

use super::Rep;

/// What the code is given when it is entered.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Parameter {
    Callee,
    This,
    NewTarget,
    /// `undefined` if it was not passed. In code that is entered at a loop, a register of the
    /// frame.
    Argument(u16),
    /// Stands for all the arguments that were passed, in the list of a `Generic`.
    AllArguments,
}

impl Parameter {
    pub(super) fn rep(self) -> Rep {
        if self == Parameter::AllArguments {
            Rep::Word
        } else {
            Rep::Tagged
        }
    }
}

/// The way that a branch is expected to go.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Bias {
    Even,
    /// This arm is laid out first.
    Leaning(bool),
    /// The other arm is laid out as cold.
    Toward(bool),
}

/// How a call site is expected to know its first target.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum ExpectedTarget {
    Itself,
    /// The site sees many closures of one function.
    ByFunction,
}

/// Arithmetic modulo 2^32. A shift uses the low five bits of its count.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntOp {
    Add,
    Subtract,
    Multiply,
    And,
    Or,
    Xor,
    ShiftLeft,
    ShiftRight,
    ShiftRightUnsigned,
    Min,
    Max,
    MaxUnsigned,
}

/// JavaScript's arithmetic, for as long as its result is an int32.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum CheckedOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

/// JavaScript's arithmetic on numbers. `Min` and `Max` are those of `Math`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatOp {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
    Min,
    Max,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatUnaryOp {
    Negate,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundToEven,
    RoundToFloat32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Comparison {
    Equal,
    Less,
    LessEqual,
}

impl Comparison {
    pub fn holds<T: PartialOrd>(self, left: T, right: T) -> bool {
        match self {
            Comparison::Equal => left == right,
            Comparison::Less => left < right,
            Comparison::LessEqual => left <= right,
        }
    }
}

/// What a conversion to a number takes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Accepts {
    Numbers,
    /// Booleans, `null` and `undefined` too.
    Oddballs,
}
