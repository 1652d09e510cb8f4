//! Between BigInts and numbers, text and `num-bigint`'s integers.

use std::cmp::Ordering;
use std::fmt;

use num_bigint::{BigInt, Sign};
use num_traits::FromPrimitive;
use tiderace_frontend::number::from_words;

use super::{Integer, JsBigInt};
use crate::Vm;
use crate::heap::Gc;
use crate::ops::MAX_SAFE_INTEGER;
use crate::string::JsString;

impl JsBigInt {
    pub fn new(vm: &mut Vm, value: &BigInt) -> Gc<JsBigInt> {
        let digits = value.iter_u64_digits();
        JsBigInt::build(vm, value.sign() == Sign::Minus, digits.len(), |copy| {
            for (place, digit) in copy.iter_mut().zip(digits) {
                *place = digit;
            }
        })
    }

    /// None unless `number` is an integer.
    #[inline]
    pub fn from_number(vm: &mut Vm, number: f64) -> Option<Gc<JsBigInt>> {
        if number.abs() <= MAX_SAFE_INTEGER {
            let int = number as i64;
            return (int as f64 == number).then(|| JsBigInt::from_i128(vm, int.into()));
        }
        Some(JsBigInt::new(vm, &BigInt::from_f64(number)?))
    }
}

impl Integer<'_> {
    pub fn to_big(self) -> BigInt {
        let halves = |&digit: &u64| [digit as u32, (digit >> u32::BITS) as u32];
        let sign = if self.is_negative {
            Sign::Minus
        } else {
            Sign::Plus
        };
        BigInt::new(sign, self.digits.iter().flat_map(halves).collect())
    }

    /// Its value, if one digit holds its magnitude.
    #[inline]
    pub(super) fn to_small(self) -> Option<i128> {
        let magnitude = i128::from(self.single_digit()?);
        Some(if self.is_negative {
            -magnitude
        } else {
            magnitude
        })
    }

    /// The nearest number.
    #[inline]
    pub fn to_number(self) -> f64 {
        let magnitude = match self.single_digit() {
            Some(digit) => digit as f64,
            None => from_words(self.digits.iter().copied(), 0),
        };
        if self.is_negative {
            -magnitude
        } else {
            magnitude
        }
    }

    pub fn to_js_string(self, vm: &mut Vm, radix: u32) -> Gc<JsString> {
        match self.single_digit() {
            Some(digit) if radix == 10 => vm.decimal_to_string(self.is_negative, digit, 0),
            _ => JsString::new(vm, &self.to_big().to_str_radix(radix)),
        }
    }

    /// Compares exactly. There is no order with NaN.
    pub(crate) fn compare_with_number(self, number: f64) -> Option<Ordering> {
        // Rounding keeps the order, so only a tie can mislead.
        let rounded = self.to_number();
        if rounded != number || number.abs() <= MAX_SAFE_INTEGER {
            return rounded.partial_cmp(&number);
        }
        match BigInt::from_f64(number) {
            Some(whole) => Some(self.to_big().cmp(&whole)),
            None => 0.0.partial_cmp(&number),
        }
    }
}

impl fmt::Display for Integer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.to_big().fmt(f)
    }
}
