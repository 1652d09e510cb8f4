//! From exact values to the nearest number: the one definition for literals, conversions and
//! built-ins.
//!
//! Each function rounds once, with ties to even, and every dropped bit counts. oxc's lexer rounds a
//! long literal at each digit, and `num-bigint` overlooks some low bits, so neither is asked for a
//! number.

use num_bigint::{BigInt, BigUint, Sign};

const FRACTION_BITS: u32 = f64::MANTISSA_DIGITS - 1;
/// The powers of two that the last bit of the least and of the greatest number stand for.
const LEAST_UNIT: i64 = -1074;
const GREATEST_UNIT: i64 = 971;
/// The standard library stops reading an exponent after five or six digits. That matters only in a
/// text which is long enough to make up for such an exponent with zeros.
const SHORT_DECIMAL: usize = 10_000;

/// The number nearest to `significand` × 2<sup>`exponent`</sup>.
#[inline]
pub fn from_scaled(significand: u128, exponent: i64) -> f64 {
    if significand == 0 {
        return 0.0;
    }
    let exponent = exponent - i64::from(significand.leading_zeros());
    let significand = significand << significand.leading_zeros();
    let unit = (exponent + i64::from(u128::BITS - f64::MANTISSA_DIGITS)).max(LEAST_UNIT);
    if unit > GREATEST_UNIT {
        return f64::INFINITY;
    }
    // The first bit that is dropped is worth half a unit.
    let half_bit = unit - exponent - 1;
    if half_bit >= i64::from(u128::BITS) {
        return 0.0;
    }
    let halves = (significand >> half_bit) as u64;
    let units = halves / 2;
    let has_lower_bits = i64::from(significand.trailing_zeros()) < half_bit;
    let rounds_up = halves % 2 == 1 && (has_lower_bits || units % 2 == 1);
    // The leading bit of `units` adds one to the exponent's field, and so does a carry out of the
    // fraction.
    f64::from_bits((((unit - LEAST_UNIT) as u64) << FRACTION_BITS) + units + u64::from(rounds_up))
}

/// The number nearest to `integer` × 2<sup>`exponent`</sup>.
pub fn from_bigint(integer: &BigInt, exponent: i64) -> f64 {
    let magnitude = from_biguint(integer.magnitude(), exponent);
    if integer.sign() == Sign::Minus {
        -magnitude
    } else {
        magnitude
    }
}

fn from_biguint(integer: &BigUint, exponent: i64) -> f64 {
    from_words(integer.iter_u64_digits(), exponent)
}

/// The same for the integer with these 64-bit digits, the least significant first. The last of them
/// is not 0.
pub fn from_words(
    mut words: impl DoubleEndedIterator<Item = u64> + ExactSizeIterator,
    exponent: i64,
) -> f64 {
    let high = words.next_back().unwrap_or(0);
    let Some(next) = words.next_back() else {
        return from_scaled(high.into(), exponent);
    };
    let dropped_bits = words.len() as i64 * i64::from(u64::BITS);
    // Two words have more bits than a number, so the lowest of them can stand for all that are
    // dropped.
    let sticky = words.any(|word| word != 0);
    from_scaled(
        u128::from(high) << u64::BITS | u128::from(next) | u128::from(sticky),
        exponent + dropped_bits,
    )
}

/// The number nearest to the integer with these digits, the most significant first. `radix` is at
/// most 36.
#[inline]
pub fn from_digits(mut digits: impl Iterator<Item = u32>, radix: u32) -> f64 {
    let mut small = 0;
    while small < u64::MAX / 64 {
        let Some(digit) = digits.next() else {
            return small as f64;
        };
        small = small * u64::from(radix) + u64::from(digit);
    }
    let mut large = BigUint::from(small);
    // This many more digits make any number infinite.
    for digit in digits.take(f64::MAX_EXP as usize) {
        large = large * radix + digit;
    }
    from_biguint(&large, 0)
}

/// The number nearest to a decimal one, in the syntax of [`f64::from_str`](std::str::FromStr).
#[inline]
pub fn from_decimal(text: &str) -> Option<f64> {
    let number = text.parse().ok()?;
    if text.len() <= SHORT_DECIMAL {
        Some(number)
    } else {
        from_long_decimal(text).or(Some(number))
    }
}

/// Moves the point to before the first significant digit. None if `text` has no exponent.
#[cold]
fn from_long_decimal(text: &str) -> Option<f64> {
    let unsigned = text.trim_start_matches(['+', '-']);
    let sign = &text[..text.len() - unsigned.len()];
    let (significand, exponent) = unsigned.split_once(['e', 'E'])?;
    let (whole, fraction) = significand.split_once('.').unwrap_or((significand, ""));
    let digits = [whole, fraction].concat();
    let digits = digits.trim_start_matches('0');
    // As a float, an exponent of any length can be read.
    let exponent = exponent.parse::<f64>().ok()? + digits.len() as f64 - fraction.len() as f64;
    format!("{sign}0.{digits}e{}", exponent as i32).parse().ok()
}
