//! The operators that see a BigInt as its two's complement, with a sign that extends without end.

use super::{DIGIT_BITS, Integer, JsBigInt, check_bits, magnitude};
use crate::heap::Gc;
use crate::{JsResult, Vm};

/// The digits of an integer's two's complement, without end.
#[inline]
fn complement(integer: Integer<'_>) -> impl Iterator<Item = u64> {
    let inversion = sign_digit(integer);
    let mut carry = integer.is_negative;
    let digits = integer.digits.iter().copied().chain(std::iter::repeat(0));
    digits.map(move |digit| {
        let sum;
        (sum, carry) = (digit ^ inversion).overflowing_add(carry.into());
        sum
    })
}

/// The digit that the two's complement goes on with for ever.
#[inline]
fn sign_digit(integer: Integer<'_>) -> u64 {
    u64::from(integer.is_negative).wrapping_neg()
}

/// `&`, `|` or `^`, which `operator` does to one digit.
#[inline(always)]
pub(super) fn combine(
    vm: &mut Vm,
    left: Integer<'_>,
    right: Integer<'_>,
    operator: impl Fn(u64, u64) -> u64,
) -> Gc<JsBigInt> {
    let (shorter, longer) = if left.digits.len() <= right.digits.len() {
        (left, right)
    } else {
        (right, left)
    };
    // A mask decides all the digits above its own.
    let above_shorter = |digit| operator(sign_digit(shorter), digit);
    let length = if above_shorter(0) == above_shorter(u64::MAX) {
        shorter.digits.len()
    } else {
        longer.digits.len()
    };

    if !left.is_negative && !right.is_negative {
        return JsBigInt::build(vm, false, length, |result| {
            for (place, (combined, &digit)) in result.iter_mut().zip(longer.digits).enumerate() {
                *combined = operator(digit, shorter.digits.get(place).copied().unwrap_or(0));
            }
        });
    }
    let is_negative = operator(sign_digit(left), sign_digit(right)) != 0;
    JsBigInt::build(vm, is_negative, length + 1, |result| {
        let pairs = complement(left).zip(complement(right));
        for (combined, (left, right)) in result.iter_mut().zip(pairs) {
            *combined = operator(left, right);
        }
        if is_negative {
            magnitude::negate(result);
        }
    })
}

/// The caller has checked the size of the result.
pub(super) fn shift_left(vm: &mut Vm, integer: Integer<'_>, amount: u64) -> Gc<JsBigInt> {
    let places = (amount / DIGIT_BITS) as usize;
    let bits = (amount % DIGIT_BITS) as u32;
    let last = places + integer.digits.len();
    JsBigInt::build(vm, integer.is_negative, last + 1, |result| {
        result[last] = magnitude::shift_left(&mut result[places..], integer.digits, bits);
    })
}

/// Rounds toward negative infinity.
pub(super) fn shift_right(vm: &mut Vm, integer: Integer<'_>, amount: u64) -> Gc<JsBigInt> {
    if amount >= integer.bits() {
        return JsBigInt::from_i128(vm, -i128::from(integer.is_negative));
    }
    let (dropped, kept) = integer.digits.split_at((amount / DIGIT_BITS) as usize);
    let bits = (amount % DIGIT_BITS) as u32;
    let rounds_away = integer.is_negative
        && (kept[0].trailing_zeros() < bits || dropped.iter().any(|&digit| digit != 0));
    let capacity = kept.len() + usize::from(rounds_away);
    JsBigInt::build(vm, integer.is_negative, capacity, |result| {
        magnitude::shift_right(result, kept, bits);
        if rounds_away {
            magnitude::increment(result);
        }
    })
}

/// The low 64 bits of `integer >> amount`, where `amount` is less than 64.
pub(crate) fn shifted_low_bits(integer: Integer<'_>, amount: u64) -> u64 {
    let high = complement(integer).nth(1).unwrap_or_default();
    (magnitude::join(high, integer.low_bits()) >> amount) as u64
}

/// The low `bits` bits of a BigInt: `BigInt.asIntN` if `is_signed`, and otherwise `BigInt.asUintN`.
pub fn wrap(
    vm: &mut Vm,
    bigint: Gc<JsBigInt>,
    bits: u64,
    is_signed: bool,
) -> JsResult<Gc<JsBigInt>> {
    let integer = bigint.integer();
    let fits = if is_signed {
        integer.bits() < bits
    } else {
        integer.bits() <= bits && !integer.is_negative
    };
    if fits {
        return Ok(bigint);
    }
    if bits == 0 {
        return Ok(JsBigInt::from_i128(vm, 0));
    }
    check_bits(vm, bits)?;

    let length = bits.div_ceil(DIGIT_BITS) as usize;
    let unused_bits = length as u64 * DIGIT_BITS - bits;
    let top = complement(integer).nth(length - 1).unwrap_or_default();
    let is_negative = is_signed && ((top << unused_bits) as i64) < 0;
    Ok(JsBigInt::build(vm, is_negative, length, |result| {
        for (kept, digit) in result.iter_mut().zip(complement(integer)) {
            *kept = digit;
        }
        if is_negative {
            magnitude::negate(result);
        }
        result[length - 1] &= u64::MAX >> unused_bits;
    }))
}
