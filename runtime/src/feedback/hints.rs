//! The kinds of value that an operator has seen.

use std::ops::BitOr;

use crate::Value;
use crate::value::Unpacked;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Hints(u8);

impl Hints {
    /// The operation has never run.
    pub const NONE: Hints = Hints(0);
    pub const INT32: Hints = Hints(1);
    pub const DOUBLE: Hints = Hints(1 << 1);
    pub const STRING: Hints = Hints(1 << 2);
    pub const BOOLEAN: Hints = Hints(1 << 3);
    pub const NULLISH: Hints = Hints(1 << 4);
    pub const OBJECT: Hints = Hints(1 << 5);
    pub const OTHER: Hints = Hints(1 << 6);
    /// A result was a number that no int32 can hold.
    pub const OVERFLOW: Hints = Hints(1 << 7);

    pub const NUMBER: Hints = Hints(Hints::INT32.0 | Hints::DOUBLE.0 | Hints::OVERFLOW.0);

    #[inline]
    pub fn of(value: Value) -> Hints {
        match value.unpack() {
            Unpacked::Number(_) if value.as_int().is_some() => Hints::INT32,
            Unpacked::Number(_) => Hints::DOUBLE,
            Unpacked::String(_) => Hints::STRING,
            Unpacked::Boolean(_) => Hints::BOOLEAN,
            Unpacked::Undefined | Unpacked::Null => Hints::NULLISH,
            Unpacked::Object(_) => Hints::OBJECT,
            Unpacked::Symbol(_) | Unpacked::BigInt(_) => Hints::OTHER,
        }
    }

    #[inline]
    pub(crate) fn of_result(value: Value) -> Hints {
        if value.is_number() && value.as_int().is_none() { Hints::OVERFLOW } else { Hints::NONE }
    }

    /// Whether nothing else has been seen.
    pub fn within(self, allowed: Hints) -> bool {
        self.0 & !allowed.0 == 0
    }

    pub fn intersects(self, other: Hints) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Hints {
    type Output = Hints;

    #[inline]
    fn bitor(self, other: Hints) -> Hints {
        Hints(self.0 | other.0)
    }
}
