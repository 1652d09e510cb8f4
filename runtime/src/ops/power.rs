//! [Number::exponentiate](https://tc39.es/ecma262/#sec-numeric-types-number-exponentiate), with the
//! same bits on every machine.
//!
//! `libm::pow` is slow, and often misses the nearest number, even for `10 ** -5`. So it gets only
//! the rare arguments. An integer power is multiplied out with 128 bits. Any other is
//! `exp(y * ln(x))`, with tables and about 15 bits to spare. Both use only operations that IEEE 754
//! defines exactly.

use num_traits::Float;
use tiderace_frontend::number::from_scaled;

/// Errors grow with the exponent. Up to here they stay far below the last bit, and every power of
/// two is included.
const MAX_EXPONENT: f64 = 1100.0;
/// `exp` of anything nearer to 0 than this neither overflows nor is subnormal.
const MAX_LOGARITHM: f64 = 700.0;

pub fn power(base: f64, exponent: f64) -> f64 {
    if exponent == 2.0 {
        return base * base;
    }
    if base.is_normal() && exponent.abs() <= MAX_EXPONENT {
        if f64::from(exponent as i32) == exponent {
            return integer_power(base, exponent as i32);
        }
        if base > 0.0 {
            if exponent == 0.5 {
                return base.sqrt();
            }
            let logarithm = ln(base).times(exponent);
            if logarithm.high.abs() < MAX_LOGARITHM {
                return exp(logarithm);
            }
        }
    }
    // Here the language differs from C.
    if base.abs() == 1.0 && !exponent.is_finite() {
        f64::NAN
    } else {
        libm::pow(base, exponent)
    }
}

fn integer_power(base: f64, exponent: i32) -> f64 {
    if exponent == 0 {
        return 1.0;
    }
    let factor = if exponent < 0 {
        Wide::reciprocal_of(base)
    } else {
        Wide::of(base)
    };
    let count = exponent.unsigned_abs();
    let mut product = factor;
    for bit in (0..count.ilog2()).rev() {
        product = product.times(product);
        if count >> bit & 1 == 1 {
            product = product.times(factor);
        }
    }
    let magnitude = product.nearest();
    if base < 0.0 && count % 2 == 1 {
        -magnitude
    } else {
        magnitude
    }
}

/// The magnitude `significand` × 2<sup>`exponent`</sup>, with the top bit of `significand` set.
#[derive(Clone, Copy)]
struct Wide {
    significand: u128,
    exponent: i64,
}

impl Wide {
    fn new(significand: u128, exponent: i64) -> Wide {
        let zeros = significand.leading_zeros();
        Wide {
            significand: significand << zeros,
            exponent: exponent - i64::from(zeros),
        }
    }

    fn of(number: f64) -> Wide {
        let (significand, exponent, _) = number.integer_decode();
        Wide::new(significand.into(), exponent.into())
    }

    /// Divides 2<sup>178</sup> by the 53 bits of a normal number, in two steps.
    fn reciprocal_of(number: f64) -> Wide {
        let (divisor, exponent, _) = number.integer_decode();
        let divisor = u128::from(divisor);
        let high = (1 << 114) / divisor;
        let rest = (1 << 114) - high * divisor;
        let low = (rest << 64) / divisor;
        Wide::new(high << 64 | low, -178 - i64::from(exponent))
    }

    fn nearest(self) -> f64 {
        let leading_exponent = self.exponent + 127;
        if leading_exponent.abs() >= EXPONENT_BIAS {
            return from_scaled(self.significand, self.exponent);
        }
        // The result is normal, so the processor can round it: from 63 bits, whose lowest stands
        // for all the others.
        let kept = (self.significand >> 65) as i64 | i64::from(self.significand << 63 != 0);
        kept as f64 / (1u64 << 62) as f64 * power_of_two(leading_exponent)
    }

    /// Keeps the upper half of the product.
    fn times(self, other: Wide) -> Wide {
        let halves = |wide: Wide| {
            (
                wide.significand >> 64,
                wide.significand & u128::from(u64::MAX),
            )
        };
        let (left_high, left_low) = halves(self);
        let (right_high, right_low) = halves(other);
        let product = left_high * right_high
            + ((left_high * right_low) >> 64)
            + ((left_low * right_high) >> 64);
        // The top bit is at most one place too low.
        let shift = u32::from(product >> 127 == 0);
        Wide {
            significand: product << shift,
            exponent: self.exponent + other.exponent + 128 - i64::from(shift),
        }
    }
}

/// The sum of two numbers, which has more bits than one.
#[derive(Clone, Copy)]
struct Pair {
    high: f64,
    low: f64,
}

impl Pair {
    /// Splits a fixed-point number so that `high` has `places` bits after the point.
    const fn from_fixed(fixed: u128, places: u32) -> Pair {
        let low = fixed % (FIXED_ONE >> places);
        Pair {
            high: (fixed - low) as f64 / FIXED_ONE as f64,
            low: low as f64 / FIXED_ONE as f64,
        }
    }

    fn times(self, factor: f64) -> Pair {
        // The product of two numbers of 26 bits is exact.
        let shorten = |number: f64| f64::from_bits(number.to_bits() >> 27 << 27);
        let short = shorten(self.high);
        let short_factor = shorten(factor);
        let rest = (self.high - short) + self.low;
        Pair {
            high: short * short_factor,
            low: short * (factor - short_factor) + rest * factor,
        }
    }
}

const FRACTION_BITS: u32 = 52;
const EXPONENT_BIAS: i64 = 1023;
const TABLE_BITS: u32 = 8;
const TABLE_SIZE: usize = 1 << TABLE_BITS;
/// The tables are computed in fixed point while compiling, and this is their 1.
const FIXED_ONE: u128 = 1 << 100;
/// The reciprocals in [`LOGARITHMS`] are multiples of 1 divided by this.
const RECIPROCAL_ONE: u64 = 1 << 10;
/// With so many bits after the point, the high parts of a logarithm add up exactly.
const LOGARITHM_PLACES: u32 = 42;
const FIXED_LN_2: u128 = fixed_ln(2, 1);

/// For each range of significands, a short number near its reciprocal, and the logarithm of 1
/// divided by that.
static LOGARITHMS: [(u64, Pair); TABLE_SIZE] = {
    let mut table = [(
        0,
        Pair {
            high: 0.0,
            low: 0.0,
        },
    ); TABLE_SIZE];
    let mut index = 0;
    while index < TABLE_SIZE {
        let middle = 1.0 + (index as f64 + 0.5) / TABLE_SIZE as f64;
        let reciprocal = (RECIPROCAL_ONE as f64 / middle + 0.5) as u64;
        table[index] = (
            reciprocal,
            Pair::from_fixed(fixed_ln(RECIPROCAL_ONE, reciprocal), LOGARITHM_PLACES),
        );
        index += 1;
    }
    table
};

/// 2 to the power of each `index / TABLE_SIZE`.
static ROOTS_OF_TWO: [Pair; TABLE_SIZE] = {
    let mut table = [Pair {
        high: 0.0,
        low: 0.0,
    }; TABLE_SIZE];
    let mut index = 0;
    while index < TABLE_SIZE {
        table[index] =
            Pair::from_fixed(fixed_exp2(index as u128, TABLE_SIZE as u128), FRACTION_BITS);
        index += 1;
    }
    table
};

/// The logarithm of a positive, normal number, to within about 2<sup>-69</sup>.
fn ln(number: f64) -> Pair {
    const LN_2: Pair = Pair::from_fixed(FIXED_LN_2, LOGARITHM_PLACES);
    const PRODUCT_ONE: i64 = (RECIPROCAL_ONE << FRACTION_BITS) as i64;

    let fraction = number.to_bits() % (1 << FRACTION_BITS);
    let exponent = ((number.to_bits() >> FRACTION_BITS) as i64 - EXPONENT_BIAS) as f64;
    let (reciprocal, logarithm) = LOGARITHMS[(fraction >> (FRACTION_BITS - TABLE_BITS)) as usize];
    // The significand times the reciprocal is exactly 1 + x, with x below 0.003.
    let excess = ((fraction | 1 << FRACTION_BITS) * reciprocal) as i64 - PRODUCT_ONE;
    let excess_low = excess.rem_euclid(PRODUCT_ONE >> LOGARITHM_PLACES);
    let x_high = (excess - excess_low) as f64 / PRODUCT_ONE as f64;
    let x_low = excess_low as f64 / PRODUCT_ONE as f64;
    let x = excess as f64 / PRODUCT_ONE as f64;
    // The Taylor series of ln(1 + x) after its first term, in pairs that the processor can work on
    // at once.
    let square = x * x;
    let last_terms = (x * (1.0 / 5.0) - 1.0 / 4.0) + square * (x * (1.0 / 7.0) - 1.0 / 6.0);
    let series = square * ((x * (1.0 / 3.0) - 1.0 / 2.0) + square * last_terms);
    Pair {
        high: exponent * LN_2.high + logarithm.high + x_high,
        low: exponent * LN_2.low + logarithm.low + x_low + series,
    }
}

fn exp(argument: Pair) -> f64 {
    /// Its high part is short enough to be multiplied exactly by any count of steps.
    const STEP: Pair = Pair::from_fixed(FIXED_LN_2 / TABLE_SIZE as u128, LOGARITHM_PLACES);
    /// Adding this rounds to an integer, which is then in the low bits of the sum.
    const ROUNDER: f64 = (3u64 << (FRACTION_BITS - 1)) as f64;

    // The argument is a whole number of steps, and x.
    let rounded = (argument.high + argument.low) * (1.0 / STEP.high) + ROUNDER;
    let steps = rounded - ROUNDER;
    let step_count = rounded.to_bits() as i32;
    let x = (argument.high - steps * STEP.high) + (argument.low - steps * STEP.low);
    // The Taylor series of exp(x) after its first term.
    let square = x * x;
    let series =
        x + square * ((1.0 / 2.0 + x * (1.0 / 6.0)) + square * (1.0 / 24.0 + x * (1.0 / 120.0)));
    let root = ROOTS_OF_TWO[step_count.rem_euclid(TABLE_SIZE as i32) as usize];
    let doublings = i64::from(step_count >> TABLE_BITS);
    (root.high + (root.low + root.high * series)) * power_of_two(doublings)
}

/// The result must be a normal number.
pub(super) fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + EXPONENT_BIAS) as u64) << FRACTION_BITS)
}

/// ln(a / b) is 2 (x + x³/3 + x⁵/5 + …), where x is (a - b) / (a + b).
const fn fixed_ln(a: u64, b: u64) -> u128 {
    let numerator = (a - b) as u128;
    let denominator = (a + b) as u128;
    let mut power = FIXED_ONE * numerator / denominator;
    let mut degree = 1;
    let mut sum = 0;
    while power > 0 {
        sum += power / degree;
        power = power * numerator * numerator / (denominator * denominator);
        degree += 2;
    }
    2 * sum
}

/// 2 to the power of a fraction x, by the binomial series of (1 - 1/2)<sup>-x</sup>.
const fn fixed_exp2(numerator: u128, denominator: u128) -> u128 {
    let mut term = FIXED_ONE;
    let mut degree = 0;
    let mut sum = 0;
    while term > 0 {
        sum += term;
        term = term * (numerator + degree * denominator) / (2 * (degree + 1) * denominator);
        degree += 1;
    }
    sum
}
