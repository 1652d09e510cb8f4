//! Operations on numbers that need no heap.

use num_bigint::{BigInt, BigUint};
use tiderace_frontend::number::{from_decimal, from_digits};

use crate::bigint::MAX_BIGINT_BITS;
use crate::string::Chars;

/// [ToInt32](https://tc39.es/ecma262/#sec-toint32) of a number.
#[inline]
pub fn to_int32(number: f64) -> i32 {
    if number.abs() < 9e18 {
        number as i64 as i32
    } else {
        (number % 4_294_967_296.0) as i64 as i32
    }
}

/// [Number::remainder](https://tc39.es/ecma262/#sec-numeric-types-number-remainder)
#[inline]
pub fn remainder(dividend: f64, divisor: f64) -> f64 {
    // Integer division is several times quicker than `fmod`.
    let (whole_dividend, whole_divisor) = (dividend as i64, divisor as i64);
    let is_exact =
        |whole: i64, number: f64| (1..1 << 62).contains(&whole) && whole as f64 == number;
    if is_exact(whole_dividend, dividend) && is_exact(whole_divisor, divisor) {
        return (whole_dividend % whole_divisor) as f64;
    }
    dividend % divisor
}

/// WhiteSpace or LineTerminator.
#[inline]
pub fn is_whitespace(unit: u16) -> bool {
    unit == 0xfeff || (unit != 0x85 && char::from_u32(unit.into()).is_some_and(char::is_whitespace))
}

pub fn trim(chars: Chars<'_>) -> Chars<'_> {
    let start = chars
        .iter()
        .position(|unit| !is_whitespace(unit))
        .unwrap_or(chars.len());
    chars.slice(
        start
            ..chars
                .iter()
                .rposition(|unit| !is_whitespace(unit))
                .map_or(start, |last| last + 1),
    )
}

fn trimmed_ascii(chars: Chars<'_>) -> Option<String> {
    trim(chars)
        .iter()
        .map(|unit| u8::try_from(unit).ok().filter(u8::is_ascii).map(char::from))
        .collect()
}

fn are_digits(text: &str, radix: u32) -> bool {
    !text.is_empty() && text.chars().all(|digit| digit.is_digit(radix))
}

/// Parsing takes quadratic time, so one number stands for all that are well past the limit of a
/// BigInt.
fn parse_digits(digits: &str, radix: u32) -> Option<BigUint> {
    if !are_digits(digits, radix) {
        return None;
    }
    let (significant, too_many_bits) = (digits.trim_start_matches('0'), MAX_BIGINT_BITS + 64);
    if significant.len() as f64 * libm::log2(radix.into()) > too_many_bits as f64 {
        return Some(BigUint::from(1u8) << too_many_bits);
    }
    Some(BigUint::parse_bytes(significant.as_bytes(), radix).unwrap_or_default())
}

fn split_radix(text: &str) -> Option<(&str, u32)> {
    let radix = match text.get(..2)? {
        "0x" | "0X" => 16,
        "0o" | "0O" => 8,
        "0b" | "0B" => 2,
        _ => return None,
    };
    Some((&text[2..], radix))
}

/// [StringToNumber](https://tc39.es/ecma262/#sec-stringtonumber)
pub fn string_to_number(chars: Chars<'_>) -> f64 {
    let parse = |text: String| match (
        split_radix(&text),
        text.strip_prefix(['+', '-']).unwrap_or(&text),
    ) {
        _ if text.is_empty() => Some(0.0),
        (Some((digits, radix)), _) if are_digits(digits, radix) => Some(from_digits(
            digits.chars().filter_map(|digit| digit.to_digit(radix)),
            radix,
        )),
        // Rust would also take "inf" and "nan".
        (_, unsigned) if unsigned != "Infinity" && unsigned.starts_with(char::is_alphabetic) => {
            None
        }
        _ => from_decimal(&text),
    };
    chars
        .to_array_index()
        .map(f64::from)
        .or_else(|| parse(trimmed_ascii(chars)?))
        .unwrap_or(f64::NAN)
}

/// [StringToBigInt](https://tc39.es/ecma262/#sec-stringtobigint)
pub fn string_to_bigint(chars: Chars<'_>) -> Option<BigInt> {
    let text = trimmed_ascii(chars)?;
    if text.is_empty() {
        return Some(BigInt::ZERO);
    }
    let (digits, radix) =
        split_radix(&text).unwrap_or((text.strip_prefix(['+', '-']).unwrap_or(&text), 10));
    let magnitude = BigInt::from(parse_digits(digits, radix)?);
    Some(if text.starts_with('-') {
        -magnitude
    } else {
        magnitude
    })
}
