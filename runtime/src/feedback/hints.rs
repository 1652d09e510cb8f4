//! The kinds of value that an operator has seen.

use std::ops::BitOr;

use crate::Value;
use crate::heap::CellKind;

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
        match value.as_cell().map(|cell| cell.kind) {
            Some(kind) if kind >= CellKind::Object => Hints::OBJECT,
            Some(CellKind::String) => Hints::STRING,
            Some(_) => Hints::OTHER,
            None if value.as_int().is_some() => Hints::INT32,
            None if value.is_number() => Hints::DOUBLE,
            None if value.as_bool().is_some() => Hints::BOOLEAN,
            None => Hints::NULLISH,
        }
    }

    #[inline]
    pub(crate) fn of_result(value: Value) -> Hints {
        if value.is_number() && value.as_int().is_none() {
            Hints::OVERFLOW
        } else {
            Hints::NONE
        }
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
