//! NaN-boxed values.
//!
//! | top 15 bits | meaning |
//! |---|---|
//! | all clear | a pointer to a cell, stored as it is, or one of the small constants |
//! | all set | an int32 in the low half |
//! | anything else | a double, plus [`DOUBLE_OFFSET`] |
//!
//! Numbers are canonical: one that an int32 can hold is an int32, and there is one NaN. So two
//! values that are not strings or BigInts are the same value exactly if their bits are equal.
#![allow(unsafe_code)]

use std::fmt;

use tiderace_frontend::tree::Immediate;

use crate::bigint::JsBigInt;
use crate::heap::{CellKind, CellType, Gc, Header};
use crate::object::Object;
use crate::string::{JsString, Symbol};

pub const INT32_TAG: u64 = 0xfffe_0000_0000_0000;
pub const DOUBLE_OFFSET: u64 = 1 << 49;
/// Set in every small constant that a program can see, and in no pointer.
const CONSTANT_TAG: u64 = 0b10;
pub const NOT_CELL_MASK: u64 = INT32_TAG | CONSTANT_TAG;
/// The bit in which `undefined` differs from `null`.
pub const UNDEFINED_BIT: u64 = 0b1000;
/// The bit in which `true` differs from `false`. It is clear in `null` and `undefined` too.
pub const TRUE_BIT: u64 = 1;
/// Adding this leaves an int32 in the low half of the sum's bits, which is cheaper than a
/// saturating conversion. It is 1.5 * 2^52: around it, the last bit of a double is worth 1.
pub const ROUNDING_BIAS: f64 = (3u64 << (f64::MANTISSA_DIGITS - 2)) as f64;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Value(u64);

/// A value taken apart, for matching.
#[derive(Clone, Copy)]
pub enum Unpacked {
    Undefined,
    Null,
    Boolean(bool),
    Number(f64),
    String(Gc<JsString>),
    Symbol(Gc<Symbol>),
    BigInt(Gc<JsBigInt>),
    Object(Gc<Object>),
}

impl Value {
    /// An absent element or an uninitialized binding. It is zero, so fresh memory is full of holes.
    pub const HOLE: Value = Value(0);
    pub const NULL: Value = Value(CONSTANT_TAG);
    pub const UNDEFINED: Value = Value(CONSTANT_TAG | UNDEFINED_BIT);
    pub const FALSE: Value = Value(0b110);
    pub const TRUE: Value = Value(Value::FALSE.0 | TRUE_BIT);
    pub const NAN: Value = Value(f64::NAN.to_bits() + DOUBLE_OFFSET);
    pub const NEGATIVE_ZERO: Value = Value((-0.0f64).to_bits() + DOUBLE_OFFSET);
    /// What native code returns in place of a result when it throws.
    pub const THROWN: Value = Value(0x12);
    /// What code that was entered at a loop returns when it has handed its frames back to the
    /// interpreter.
    pub const RESUME: Value = Value(0x22);
    /// The same, with an exception to deliver to the innermost of them.
    pub const RESUME_THROWING: Value = Value(0x32);

    /// The first and the last of `null`, `false`, `true` and `undefined` in the order of their
    /// bits. No other value lies between them, and only the hole lies below.
    pub const ODDBALLS: [Value; 2] = [Value::NULL, Value::UNDEFINED];

    #[inline]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// # Safety
    /// `bits` must be those of a value whose cell, if it has one, is alive.
    pub const unsafe fn from_bits(bits: u64) -> Value {
        Value(bits)
    }

    #[inline]
    pub const fn int(value: i32) -> Value {
        Value(INT32_TAG | value as u32 as u64)
    }

    #[inline]
    pub fn number(value: f64) -> Value {
        let int = (value + ROUNDING_BIAS).to_bits() as i32;
        if f64::from(int).to_bits() == value.to_bits() {
            Value::int(int)
        } else {
            Value::raw_double(value)
        }
    }

    #[inline]
    pub fn of_immediate(immediate: Immediate) -> Value {
        match immediate {
            Immediate::Undefined => Value::UNDEFINED,
            Immediate::Null => Value::NULL,
            Immediate::True => Value::TRUE,
            Immediate::False => Value::FALSE,
            Immediate::Hole => Value::HOLE,
        }
    }

    /// A number in the encoding of a double even if it is integral, which only double elements and
    /// double fields may hold.
    #[inline]
    pub(crate) fn raw_double(value: f64) -> Value {
        if value.is_nan() {
            Value::NAN
        } else {
            Value(value.to_bits() + DOUBLE_OFFSET)
        }
    }

    #[inline]
    pub fn is_hole(self) -> bool {
        self == Value::HOLE
    }

    #[inline]
    pub fn is_undefined(self) -> bool {
        self == Value::UNDEFINED
    }

    #[inline]
    pub fn is_null(self) -> bool {
        self == Value::NULL
    }

    #[inline]
    pub fn is_nullish(self) -> bool {
        self.0 & !UNDEFINED_BIT == Value::NULL.0
    }

    #[inline]
    pub fn is_number(self) -> bool {
        self.0 & INT32_TAG != 0
    }

    /// Whether it is in the encoding of a double.
    #[inline]
    pub fn is_double(self) -> bool {
        (DOUBLE_OFFSET..INT32_TAG).contains(&self.0)
    }

    /// The value that a double field or a double element stands for.
    #[inline]
    pub fn canonical(self) -> Value {
        if self.is_double() {
            Value::number(f64::from_bits(self.0 - DOUBLE_OFFSET))
        } else {
            self
        }
    }

    #[inline]
    pub fn is_object(self) -> bool {
        self.as_object().is_some()
    }

    #[inline]
    pub fn is_callable(self) -> bool {
        self.as_cell()
            .is_some_and(|cell| cell.kind >= CellKind::Closure)
    }

    #[inline]
    pub fn as_int(self) -> Option<i32> {
        (self.0 >= INT32_TAG).then_some(self.0 as i32)
    }

    #[inline]
    pub fn as_number(self) -> Option<f64> {
        match self.as_int() {
            Some(int) => Some(f64::from(int)),
            None => self
                .is_number()
                .then(|| f64::from_bits(self.0.wrapping_sub(DOUBLE_OFFSET))),
        }
    }

    #[inline]
    pub fn as_bool(self) -> Option<bool> {
        (self.0 & !TRUE_BIT == Value::FALSE.0).then_some(self.0 & TRUE_BIT != 0)
    }

    #[inline]
    pub fn as_cell(self) -> Option<Gc<Header>> {
        // SAFETY: a value without a tag that is not the hole was made from a cell.
        (self.0 & NOT_CELL_MASK == 0 && self.0 != 0)
            .then(|| unsafe { Gc::from_address(self.0 as usize) })
    }

    /// The cell, if it is a `T`.
    #[inline]
    pub fn cast<T: CellType>(self) -> Option<Gc<T>> {
        self.as_cell()?.cast()
    }

    #[inline]
    pub fn as_object(self) -> Option<Gc<Object>> {
        self.cast()
    }

    #[inline]
    pub fn as_string(self) -> Option<Gc<JsString>> {
        self.cast()
    }

    #[inline]
    pub fn as_symbol(self) -> Option<Gc<Symbol>> {
        self.cast()
    }

    #[inline]
    pub fn as_bigint(self) -> Option<Gc<JsBigInt>> {
        self.cast()
    }

    /// The hole and the engine's own cells read as `undefined`.
    #[inline]
    pub fn unpack(self) -> Unpacked {
        None.or_else(|| self.as_number().map(Unpacked::Number))
            .or_else(|| self.as_object().map(Unpacked::Object))
            .or_else(|| self.as_string().map(Unpacked::String))
            .or_else(|| self.as_bool().map(Unpacked::Boolean))
            .or_else(|| self.as_symbol().map(Unpacked::Symbol))
            .or_else(|| self.as_bigint().map(Unpacked::BigInt))
            .unwrap_or(if self.is_null() {
                Unpacked::Null
            } else {
                Unpacked::Undefined
            })
    }

    /// [ToBoolean](https://tc39.es/ecma262/#sec-toboolean)
    #[inline(always)]
    pub fn is_truthy(self) -> bool {
        if self.0 <= Value::UNDEFINED.0 {
            return self == Value::TRUE;
        }
        self.as_int().map_or_else(
            || self.is_object() || self.is_other_truthy(),
            |int| int != 0,
        )
    }

    #[inline(never)]
    fn is_other_truthy(self) -> bool {
        match self.unpack() {
            Unpacked::Number(number) => number.abs() > 0.0,
            Unpacked::String(string) => !string.is_empty(),
            Unpacked::BigInt(bigint) => !bigint.integer().is_zero(),
            Unpacked::Object(_) | Unpacked::Symbol(_) => true,
            Unpacked::Undefined | Unpacked::Null | Unpacked::Boolean(_) => false,
        }
    }
}

impl Default for Value {
    #[inline]
    fn default() -> Value {
        Value::UNDEFINED
    }
}

impl<T> From<Gc<T>> for Value {
    #[inline]
    fn from(cell: Gc<T>) -> Value {
        Value(cell.address() as u64)
    }
}

impl From<bool> for Value {
    #[inline]
    fn from(value: bool) -> Value {
        Value(Value::FALSE.0 | u64::from(value))
    }
}

impl From<i32> for Value {
    #[inline]
    fn from(value: i32) -> Value {
        Value::int(value)
    }
}

impl From<f64> for Value {
    #[inline]
    fn from(value: f64) -> Value {
        Value::number(value)
    }
}

macro_rules! from_integers {
    ($($type:ty),*) => {$(
        impl From<$type> for Value {
            #[inline]
            fn from(value: $type) -> Value {
                i32::try_from(value).map_or_else(|_| Value::raw_double(value as f64), Value::int)
            }
        }
    )*};
}

from_integers!(u32, i64, u64, usize);

/// A short description that runs no JavaScript, for messages and dumps.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.unpack() {
            Unpacked::Undefined if self.is_hole() => f.write_str("hole"),
            Unpacked::Undefined if !self.is_undefined() => f.write_str("<internal>"),
            Unpacked::Undefined => f.write_str("undefined"),
            Unpacked::Null => f.write_str("null"),
            Unpacked::Boolean(boolean) => write!(f, "{boolean}"),
            Unpacked::Number(number) if number == 0.0 => write!(f, "{number}"),
            Unpacked::Number(number) => f.write_str(ryu_js::Buffer::new().format(number)),
            Unpacked::String(string) if string.len() > 80 => {
                write!(f, "<string of length {}>", string.len())
            }
            Unpacked::String(string) => write!(f, "{:?}", string.to_string()),
            Unpacked::Symbol(symbol) => write!(f, "{}", *symbol),
            Unpacked::BigInt(bigint) if bigint.integer().bits() > 256 => f.write_str("<bigint>"),
            Unpacked::BigInt(bigint) => write!(f, "{}n", bigint.integer()),
            Unpacked::Object(object) => match crate::function::display_name(*self) {
                Some(name) => write!(f, "<function {name}>"),
                None => f.write_str(if object.as_array().is_some() {
                    "<array>"
                } else {
                    "<object>"
                }),
            },
        }
    }
}
