//! The cell of a BigInt, and the view through which operators read one.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::cmp::Ordering;

use super::{DIGIT_BITS, magnitude};
use crate::Vm;
use crate::heap::{CellKind, Gc, Header, cell_type};
use crate::object::ShapeId;

/// A result may leave so many of its digits unused. Beyond that it moves to a smaller cell.
const MAX_SPARE_DIGITS: usize = 8;

/// Its digits follow these fields, the least significant first. The last of them is not 0. Zero has
/// no digits, but still has a first place that holds 0, so compiled code can always read that.
#[repr(C)]
pub struct JsBigInt {
    header: Header,
    pub length: Cell<u32>,
    /// -1 if it is negative, and otherwise 0.
    pub sign: Cell<i32>,
}

cell_type!(JsBigInt, CellKind::BigInt);

impl JsBigInt {
    /// The BigInt whose magnitude `fill` writes into `capacity` digits, which start as zeroes.
    #[inline(always)]
    pub(super) fn build(
        vm: &mut Vm,
        is_negative: bool,
        capacity: usize,
        fill: impl FnOnce(&mut [u64]),
    ) -> Gc<JsBigInt> {
        let contents = JsBigInt {
            header: Header::new(CellKind::BigInt, ShapeId::BIGINT.0, 0),
            length: Cell::new(0),
            sign: Cell::new(0),
        };
        let bigint = vm.allocate(contents, capacity.max(1) * size_of::<u64>());
        // SAFETY: the cell has room for that many digits, and nothing else refers to it yet.
        let digits = unsafe { std::slice::from_raw_parts_mut(bigint.first_digit(), capacity) };
        fill(digits);

        let length = magnitude::trim(digits).len();
        bigint.length.set(length as u32);
        bigint.sign.set(-i32::from(is_negative && length > 0));
        if capacity - length > MAX_SPARE_DIGITS {
            return JsBigInt::copy_of(vm, bigint.integer());
        }
        bigint
    }

    #[inline(never)]
    pub(super) fn copy_of(vm: &mut Vm, integer: Integer<'_>) -> Gc<JsBigInt> {
        let Integer {
            is_negative,
            digits,
        } = integer;
        JsBigInt::build(vm, is_negative, digits.len(), |copy| {
            copy.copy_from_slice(digits);
        })
    }

    #[inline(always)]
    pub fn from_i128(vm: &mut Vm, int: i128) -> Gc<JsBigInt> {
        let is_negative = int < 0;
        let magnitude = int.unsigned_abs();
        let low = magnitude as u64;
        match (magnitude >> DIGIT_BITS) as u64 {
            0 => JsBigInt::build(vm, is_negative, 1, |digits| digits[0] = low),
            high => JsBigInt::build(vm, is_negative, 2, |digits| {
                digits.copy_from_slice(&[low, high]);
            }),
        }
    }
}

impl Gc<JsBigInt> {
    #[inline]
    fn first_digit(self) -> *mut u64 {
        (self.address() + size_of::<JsBigInt>()) as *mut u64
    }

    /// Its value. Held in a local, that stays valid across allocations and calls.
    #[inline]
    pub fn integer<'a>(self) -> Integer<'a> {
        let length = self.length.get() as usize;
        Integer {
            is_negative: self.sign.get() < 0,
            // SAFETY: that many digits follow the fields and never change, and a pointer to them
            // keeps the cell alive.
            digits: unsafe { std::slice::from_raw_parts(self.first_digit(), length) },
        }
    }
}

/// A borrowed integer. Its last digit is not 0, and zero is not negative.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Integer<'a> {
    pub is_negative: bool,
    pub digits: &'a [u64],
}

impl Integer<'_> {
    pub(super) const ONE: Integer<'static> = Integer {
        is_negative: false,
        digits: &[1],
    };

    #[inline]
    pub fn is_zero(self) -> bool {
        self.digits.is_empty()
    }

    /// The length of its magnitude in bits.
    #[inline]
    pub fn bits(self) -> u64 {
        match self.digits.last() {
            Some(last) => self.digits.len() as u64 * DIGIT_BITS - u64::from(last.leading_zeros()),
            None => 0,
        }
    }

    /// The low 64 bits of its two's complement.
    #[inline]
    pub fn low_bits(self) -> u64 {
        let low = self.digits.first().copied().unwrap_or(0);
        if self.is_negative {
            low.wrapping_neg()
        } else {
            low
        }
    }

    /// Its magnitude, if one digit holds that.
    #[inline]
    pub fn single_digit(self) -> Option<u64> {
        match *self.digits {
            [] => Some(0),
            [digit] => Some(digit),
            _ => None,
        }
    }

    #[inline]
    pub(super) fn negated(self) -> Self {
        Integer {
            is_negative: !self.is_negative && !self.is_zero(),
            ..self
        }
    }
}

impl Ord for Integer<'_> {
    #[inline]
    fn cmp(&self, other: &Self) -> Ordering {
        match (self.is_negative, other.is_negative) {
            (false, false) => magnitude::compare(self.digits, other.digits),
            (true, true) => magnitude::compare(other.digits, self.digits),
            (false, true) => Ordering::Greater,
            (true, false) => Ordering::Less,
        }
    }
}

impl PartialOrd for Integer<'_> {
    #[inline]
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
