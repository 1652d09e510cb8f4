//! Exact fractions without a sign: the oracle for numbers. It is slow, and shares no code with the
//! engine.

use num_bigint::BigUint;
use num_traits::{Float, ToPrimitive};

#[derive(Clone)]
pub struct Fraction {
    numerator: BigUint,
    denominator: BigUint,
}

/// A binary floating-point format.
pub struct Format {
    precision: i32,
    /// The least number above 0 is 2 to this power.
    least_exponent: i32,
    greatest: f64,
}

pub const DOUBLE: Format = Format {
    precision: 53,
    least_exponent: -1074,
    greatest: f64::MAX,
};
pub const SINGLE: Format = Format {
    precision: 24,
    least_exponent: -149,
    greatest: f32::MAX as f64,
};
pub const HALF: Format = Format {
    precision: 11,
    least_exponent: -24,
    greatest: 65504.0,
};

impl Fraction {
    /// Reads digits, among which there may be a point.
    pub fn parse(text: &str, radix: u32) -> Option<Fraction> {
        let (whole, fraction) = text.split_once('.').unwrap_or((text, ""));
        let numerator = BigUint::parse_bytes([whole, fraction].concat().as_bytes(), radix)?;
        Some(Fraction {
            numerator,
            denominator: BigUint::from(radix).pow(fraction.len() as u32),
        })
    }

    /// The magnitude of a finite number.
    pub fn of(number: f64) -> Fraction {
        let (significand, exponent, _) = number.integer_decode();
        Fraction {
            numerator: significand.into(),
            denominator: 1u8.into(),
        }
        .scaled(2, exponent.into())
    }

    /// This times `radix` to the power of `exponent`.
    pub fn scaled(&self, radix: u32, exponent: i32) -> Fraction {
        let factor = BigUint::from(radix).pow(exponent.unsigned_abs());
        let mut scaled = self.clone();
        if exponent < 0 {
            scaled.denominator *= factor;
        } else {
            scaled.numerator *= factor;
        }
        scaled
    }

    pub fn plus(&self, other: &Fraction) -> Fraction {
        let numerator = &self.numerator * &other.denominator + &other.numerator * &self.denominator;
        Fraction {
            numerator,
            denominator: &self.denominator * &other.denominator,
        }
    }

    pub fn floor(&self) -> BigUint {
        &self.numerator / &self.denominator
    }

    /// The nearest integer. Ties go up.
    pub fn round_half_up(&self) -> BigUint {
        (&self.numerator * 2u8 + &self.denominator) / (&self.denominator * 2u8)
    }

    /// The nearest number of a format. Ties go to even.
    pub fn nearest(&self, format: &Format) -> f64 {
        let magnitude = self.numerator.bits() as i32 - self.denominator.bits() as i32;
        let mut exponent = (magnitude - format.precision).max(format.least_exponent);
        if self.scaled(2, -exponent).floor().bits() > format.precision as u64 {
            exponent += 1;
        }
        let units = self.scaled(2, -exponent);
        let mut significand = units.round_half_up();
        let is_tie = &units.numerator % &units.denominator * 2u8 == units.denominator;
        if is_tie {
            significand.set_bit(0, false);
        }
        // No step rounds, since the result is in the format.
        let mut number = significand.to_u64().expect("it has at most 54 bits") as f64;
        for _ in 0..exponent.abs() {
            number *= if exponent < 0 { 0.5 } else { 2.0 };
        }
        if number > format.greatest {
            f64::INFINITY
        } else {
            number
        }
    }
}
