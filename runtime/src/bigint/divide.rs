//! Long division of magnitudes.
//!
//! Both are first shifted left until the divisor's top bit is set. Each digit of the quotient is
//! then guessed from the top three digits of what remains. The guess is at most 1 too large, which
//! shows when subtracting that multiple of the divisor goes below zero.

use super::DIGIT_BITS;
use super::magnitude::{join, shift_left, shift_right};

/// The shifted operands stay on the stack if they have no more digits than this together.
const STACK_DIGITS: usize = 28;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Part {
    Quotient,
    Remainder,
}

impl Part {
    /// How many digits it may have.
    pub fn capacity(self, dividend: &[u64], divisor: &[u64]) -> usize {
        match self {
            Part::Quotient => dividend.len() - divisor.len() + 1,
            Part::Remainder => divisor.len(),
        }
    }
}

/// `divisor` is not zero, and not longer than `dividend`.
pub(super) fn divide(result: &mut [u64], part: Part, dividend: &[u64], divisor: &[u64]) {
    let length = divisor.len();
    let needed = length + dividend.len() + 1;
    let mut on_stack = [0; STACK_DIGITS];
    let mut on_heap;
    let scratch = if needed <= STACK_DIGITS {
        &mut on_stack[..needed]
    } else {
        on_heap = vec![0; needed];
        &mut on_heap[..]
    };

    let (shifted_divisor, rest) = scratch.split_at_mut(length);
    let shift = divisor[length - 1].leading_zeros();
    shift_left(shifted_divisor, divisor, shift);
    rest[dividend.len()] = shift_left(rest, dividend, shift);

    let top = TopDigit::new(shifted_divisor[length - 1]);
    for place in (0..=dividend.len() - length).rev() {
        let digit = next_digit(&mut rest[place..=place + length], shifted_divisor, top);
        if part == Part::Quotient {
            result[place] = digit;
        }
    }
    if part == Part::Remainder {
        shift_right(result, &rest[..length], shift);
    }
}

/// Divides `window`, which has one digit more than `divisor` and a quotient of one digit. Leaves
/// the remainder in all but its last digit.
#[inline(always)]
fn next_digit(window: &mut [u64], divisor: &[u64], top: TopDigit) -> u64 {
    let (window, highest) = window.split_at_mut(divisor.len());
    let highest = highest[0];
    let mut digit = match (&*window, divisor) {
        (&[.., third, second], &[.., divisor_second, _]) => {
            guess([highest, second, third], top, divisor_second)
        }
        _ => {
            let (digit, remainder) = top.divide(highest, window[0]);
            window[0] = remainder;
            return digit;
        }
    };

    let mut owed = 0;
    for (rest, &factor) in window.iter_mut().zip(divisor) {
        let (low, high) = factor.carrying_mul(digit, owed);
        let (difference, borrow) = rest.overflowing_sub(low);
        *rest = difference;
        owed = high + u64::from(borrow);
    }
    if owed > highest {
        digit -= 1;
        let mut carry = false;
        for (rest, &addend) in window.iter_mut().zip(divisor) {
            (*rest, carry) = rest.carrying_add(addend, carry);
        }
    }
    digit
}

/// The quotient of three digits, the highest first, by the top two of the divisor.
#[inline(always)]
fn guess([first, second, third]: [u64; 3], top: TopDigit, divisor_second: u64) -> u64 {
    let (mut digit, mut remainder) = if first < top.digit {
        let (digit, remainder) = top.divide(first, second);
        (digit, Some(remainder))
    } else {
        (u64::MAX, second.checked_add(top.digit))
    };
    while let Some(rest) = remainder
        && u128::from(digit) * u128::from(divisor_second) > join(rest, third)
    {
        digit -= 1;
        remainder = rest.checked_add(top.digit);
    }
    digit
}

/// A digit whose top bit is set, with the reciprocal that turns a division by it into a product.
#[derive(Clone, Copy)]
struct TopDigit {
    digit: u64,
    /// ⌊(2<sup>128</sup> − 1) / `digit`⌋ − 2<sup>64</sup>
    reciprocal: u64,
}

impl TopDigit {
    fn new(digit: u64) -> TopDigit {
        let reciprocal = (join(!digit, u64::MAX) / u128::from(digit)) as u64;
        TopDigit { digit, reciprocal }
    }

    /// The quotient and the remainder of two digits. `high` is less than this digit.
    #[inline(always)]
    fn divide(self, high: u64, low: u64) -> (u64, u64) {
        let estimate = u128::from(self.reciprocal) * u128::from(high) + join(high, low);
        let mut quotient = ((estimate >> DIGIT_BITS) as u64).wrapping_add(1);
        let mut remainder = low.wrapping_sub(quotient.wrapping_mul(self.digit));
        let is_too_large = remainder > estimate as u64;
        quotient = quotient.wrapping_sub(is_too_large.into());
        remainder = remainder.wrapping_add(self.digit * u64::from(is_too_large));
        if remainder >= self.digit {
            quotient += 1;
            remainder -= self.digit;
        }
        (quotient, remainder)
    }
}
