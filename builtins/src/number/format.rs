//! Finite numbers without a sign, in the notations other than the default one.

use num_bigint::BigUint;
use num_traits::{Float, FromPrimitive};
use tiderace_runtime::ops::decimal::POWERS_OF_TEN;

/// No number has more significant decimal digits than this.
const EXACT_DIGITS: usize = 767;

/// Significant digits, and the power of ten that the first one stands for.
struct Decimal {
    digits: String,
    exponent: i32,
}

impl Decimal {
    fn parse(scientific: &str) -> Decimal {
        let (significand, exponent) = scientific.split_once('e').expect("the number is finite");
        Decimal {
            digits: significand.replace('.', ""),
            exponent: exponent.parse().expect("it is an integer"),
        }
    }

    /// The digits of the default notation. Of two that are equally near it takes the even one, and
    /// Rust the greater.
    fn shortest(number: f64) -> Decimal {
        let mut buffer = ryu_js::Buffer::new();
        let text = buffer.format_finite(number);
        if number == 0.0 {
            return Decimal {
                digits: text.to_owned(),
                exponent: 0,
            };
        }
        if text.contains('e') {
            return Decimal::parse(text);
        }
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let digits = [whole, fraction].concat();
        let digits = digits.trim_start_matches('0');
        let exponent = digits.len() as i32 - fraction.len() as i32 - 1;
        Decimal {
            digits: digits.trim_end_matches('0').to_owned(),
            exponent,
        }
    }

    /// Ties go up, where Rust's go to even.
    fn rounded(number: f64, precision: usize) -> Decimal {
        let mut decimal = Decimal::parse(&format!("{number:.precision$e}"));
        if decimal.digits.ends_with('5') {
            decimal = Decimal::parse(&format!("{number:.EXACT_DIGITS$e}"));
        }
        let mut digits: Vec<u32> = decimal
            .digits
            .chars()
            .filter_map(|digit| digit.to_digit(10))
            .collect();
        let rounds_up = digits[precision] >= 5;
        digits.truncate(precision);
        if rounds_up && increment(&mut digits, 10) {
            digits.push(1);
            decimal.exponent += 1;
        }
        digits.resize(precision, 0);
        Decimal {
            digits: spell(&digits, 10),
            ..decimal
        }
    }

    fn with_point_after(&self, count: usize) -> String {
        let (whole, fraction) = self.digits.split_at(count);
        join(whole, fraction)
    }

    fn exponential(&self) -> String {
        format!("{}e{:+}", self.with_point_after(1), self.exponent)
    }
}

fn join(whole: &str, fraction: &str) -> String {
    [whole, if fraction.is_empty() { "" } else { "." }, fraction].concat()
}

fn spell(digits: &[u32], radix: u32) -> String {
    digits
        .iter()
        .filter_map(|&digit| char::from_digit(digit, radix))
        .collect()
}

/// Adds one in the last place and drops the digits that wrap to zero. True if all did.
fn increment(digits: &mut Vec<u32>, radix: u32) -> bool {
    while digits.pop_if(|digit| *digit == radix - 1).is_some() {}
    digits.last_mut().map(|digit| *digit += 1).is_none()
}

/// The integer nearest to `number` × 10<sup>`places`</sup>, of two the greater. None if it takes
/// more than 128 bits to work out, or more than 64 to hold.
#[inline]
pub(super) fn scaled(number: f64, places: usize) -> Option<u64> {
    let (significand, exponent, _) = number.integer_decode();
    let product = u128::from(significand) * u128::from(*POWERS_OF_TEN.get(places)?);
    let shift = u32::try_from(-exponent - 1).ok()?;
    let halves = product.checked_shr(shift).unwrap_or(0);
    halves.div_ceil(2).try_into().ok()
}

/// With `precision` significant digits, or else as few as identify the number.
pub(super) fn exponential(number: f64, precision: Option<usize>) -> String {
    match precision {
        Some(precision) => Decimal::rounded(number, precision).exponential(),
        None => Decimal::shortest(number).exponential(),
    }
}

pub(super) fn with_precision(number: f64, precision: usize) -> String {
    let decimal = Decimal::rounded(number, precision);
    match decimal.exponent {
        exponent @ -6..0 => format!(
            "0.{}{}",
            "0".repeat((-1 - exponent) as usize),
            decimal.digits
        ),
        exponent @ 0.. if (exponent as usize) < precision => {
            decimal.with_point_after(exponent as usize + 1)
        }
        _ => decimal.exponential(),
    }
}

/// The whole part exactly, and as much of the fraction as tells the number from its neighbours.
pub(super) fn in_radix(number: f64, radix: u32) -> String {
    let (mut whole, mut rest, mut digits) = (number.trunc(), number.fract(), Vec::new());
    let mut tolerance = ((number.next_up() - number) / 2.0).max(f64::from_bits(1));
    while rest >= tolerance {
        (rest, tolerance) = (rest * f64::from(radix), tolerance * f64::from(radix));
        let digit = rest as u32;
        digits.push(digit);
        rest = rest.fract();
        let is_nearer_above = rest > 0.5 || (rest == 0.5 && digit % 2 == 1);
        if is_nearer_above && rest + tolerance > 1.0 {
            whole += f64::from(increment(&mut digits, radix));
            break;
        }
    }
    join(
        &BigUint::from_f64(whole)
            .unwrap_or_default()
            .to_str_radix(radix),
        &spell(&digits, radix),
    )
}
