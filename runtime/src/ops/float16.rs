//! IEEE 754 half precision, which stable Rust has no type for.

use super::power::power_of_two;

const INFINITY: u16 = 0x7c00;

/// Rounds once, to nearest and ties to even.
pub fn from_f64(number: f64) -> u16 {
    let sign = u16::from(number.is_sign_negative()) << 15;
    if number.is_nan() {
        return INFINITY | 0x200;
    }
    let exponent = ((number.abs().to_bits() >> 52) as i64 - 1023).clamp(-14, 16);
    // A significand that rounds up to 2048 carries into the exponent, as it should.
    let significand = (number.abs() * power_of_two(10 - exponent))
        .round_ties_even()
        .min(2048.0) as u16;
    sign | ((((exponent + 14) as u16) << 10) + significand).min(INFINITY)
}

pub fn to_f64(bits: u16) -> f64 {
    let fraction = f64::from(bits & 0x3ff);
    let magnitude = match i64::from(bits >> 10 & 0x1f) {
        0 => fraction * power_of_two(-24),
        0x1f if fraction == 0.0 => f64::INFINITY,
        0x1f => f64::NAN,
        exponent => (fraction + 1024.0) * power_of_two(exponent - 25),
    };
    if bits >> 15 == 1 {
        -magnitude
    } else {
        magnitude
    }
}
