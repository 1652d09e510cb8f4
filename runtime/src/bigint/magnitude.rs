//! Arithmetic on slices of 64-bit digits, the least significant first.
//!
//! Each function writes into a `result` that starts as zeroes, and is long enough for any outcome.

use std::cmp::Ordering;

use super::DIGIT_BITS;

/// Without its leading zeroes.
#[inline]
pub(super) fn trim(mut digits: &[u64]) -> &[u64] {
    while let [rest @ .., 0] = digits {
        digits = rest;
    }
    digits
}

/// Neither may have leading zeroes.
#[inline]
pub(super) fn compare(left: &[u64], right: &[u64]) -> Ordering {
    let by_digits = || left.iter().rev().cmp(right.iter().rev());
    left.len().cmp(&right.len()).then_with(by_digits)
}

/// `result` has one digit more than `longer`.
#[inline]
pub(super) fn add(result: &mut [u64], longer: &[u64], shorter: &[u64]) {
    let (shared, rest) = longer.split_at(shorter.len());
    let (low, high) = result.split_at_mut(shorter.len());
    let mut carry = false;
    for ((sum, &left), &right) in low.iter_mut().zip(shared).zip(shorter) {
        (*sum, carry) = left.carrying_add(right, carry);
    }
    for (sum, &left) in high.iter_mut().zip(rest) {
        (*sum, carry) = left.overflowing_add(carry.into());
    }
    high[rest.len()] = carry.into();
}

#[inline]
pub(super) fn subtract(result: &mut [u64], larger: &[u64], smaller: &[u64]) {
    let (shared, rest) = larger.split_at(smaller.len());
    let (low, high) = result.split_at_mut(smaller.len());
    let mut borrow = false;
    for ((difference, &left), &right) in low.iter_mut().zip(shared).zip(smaller) {
        (*difference, borrow) = left.borrowing_sub(right, borrow);
    }
    for (difference, &left) in high.iter_mut().zip(rest) {
        (*difference, borrow) = left.overflowing_sub(borrow.into());
    }
}

/// Adds 1 in place. A carry out of the last digit is dropped.
pub(super) fn increment(digits: &mut [u64]) {
    for digit in digits {
        *digit = digit.wrapping_add(1);
        if *digit != 0 {
            return;
        }
    }
}

/// Takes the two's complement in place.
pub(super) fn negate(digits: &mut [u64]) {
    for digit in digits.iter_mut() {
        *digit = !*digit;
    }
    increment(digits);
}

/// `result` has as many digits as both factors together.
#[inline]
pub(super) fn multiply(result: &mut [u64], longer: &[u64], shorter: &[u64]) {
    for (place, &factor) in shorter.iter().enumerate() {
        let (row, above) = result[place..].split_at_mut(longer.len());
        let mut carry = 0;
        for (sum, &digit) in row.iter_mut().zip(longer) {
            (*sum, carry) = digit.carrying_mul_add(factor, *sum, carry);
        }
        above[0] = carry;
    }
}

#[inline]
pub(super) fn join(high: u64, low: u64) -> u128 {
    u128::from(high) << DIGIT_BITS | u128::from(low)
}

/// Shifts by less than a digit, and returns the bits that leave the last digit.
#[inline]
pub(super) fn shift_left(result: &mut [u64], digits: &[u64], bits: u32) -> u64 {
    let top_of = |high, low| (join(high, low) << (bits % u64::BITS) >> DIGIT_BITS) as u64;
    let mut lower = 0;
    for (shifted, &digit) in result.iter_mut().zip(digits) {
        *shifted = top_of(digit, lower);
        lower = digit;
    }
    top_of(0, lower)
}

/// Shifts by less than a digit.
#[inline]
pub(super) fn shift_right(result: &mut [u64], digits: &[u64], bits: u32) {
    let mut higher = 0;
    for (shifted, &digit) in result[..digits.len()].iter_mut().zip(digits).rev() {
        *shifted = (join(higher, digit) >> (bits % u64::BITS)) as u64;
        higher = digit;
    }
}
