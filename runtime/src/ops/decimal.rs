//! Short decimal numbers such as `12.5`, to and from text.
//!
//! A number holds any integer of up to 15 digits exactly, and any power of ten that has as few. So
//! one division gives the nearest number to such a decimal, and no two of them have the same one.

use crate::Vm;
use crate::heap::Gc;
use crate::ops::MAX_SAFE_INTEGER;
use crate::string::JsString;

const MAX_DIGITS: usize = f64::DIGITS as usize;
/// So many places after the point are tried. A smaller number is written with an exponent.
const MAX_PLACES: usize = 6;

/// Each that a `u64` holds.
pub const POWERS_OF_TEN: [u64; 20] = {
    let mut powers = [1; 20];
    let mut exponent = 1;
    while exponent < powers.len() {
        powers[exponent] = 10 * powers[exponent - 1];
        exponent += 1;
    }
    powers
};

/// None unless `text` is a few digits, with at most a minus sign and a point.
#[inline]
pub fn parse_short_decimal(text: &[u8]) -> Option<f64> {
    let (sign, text) = match text {
        [b'-', rest @ ..] => (-1.0, rest),
        _ => (1.0, text),
    };
    if text.len() > MAX_DIGITS || matches!(text, [] | [b'.']) {
        return None;
    }
    let mut digits: i64 = 0;
    let mut places = None;
    for (index, &unit) in text.iter().enumerate() {
        match unit {
            b'0'..=b'9' => digits = 10 * digits + i64::from(unit - b'0'),
            b'.' if places.is_none() => places = Some(text.len() - index - 1),
            _ => return None,
        }
    }
    Some(match places {
        Some(places) => sign * digits as f64 / POWERS_OF_TEN[places] as f64,
        None => sign * digits as f64,
    })
}

/// The digits of `magnitude` and how many of them follow the point, if they are few.
#[inline]
fn short_decimal(magnitude: f64) -> Option<(u64, usize)> {
    let whole = magnitude as i64;
    if whole as f64 == magnitude && magnitude <= MAX_SAFE_INTEGER {
        return Some((whole as u64, 0));
    }
    let scale = POWERS_OF_TEN[MAX_PLACES] as f64;
    let mut digits = (magnitude * scale + 0.5) as i64;
    if digits >= POWERS_OF_TEN[MAX_DIGITS] as i64 || digits as f64 / scale != magnitude {
        return None;
    }
    let mut places = MAX_PLACES;
    while digits % 10 == 0 {
        digits /= 10;
        places -= 1;
    }
    Some((digits as u64, places))
}

impl Vm {
    /// [Number::toString](https://tc39.es/ecma262/#sec-numeric-types-number-tostring) in base 10.
    pub fn number_to_string(&mut self, number: f64) -> Gc<JsString> {
        match short_decimal(number.abs()) {
            Some((digits, places)) => self.decimal_to_string(number < 0.0, digits, places),
            None => JsString::from_latin1(self, ryu_js::Buffer::new().format(number).as_bytes()),
        }
    }

    /// `digits`, with a point before the last `places` of them unless that is 0.
    pub fn decimal_to_string(
        &mut self,
        is_negative: bool,
        mut digits: u64,
        places: usize,
    ) -> Gc<JsString> {
        if digits < 10 && places == 0 && !is_negative {
            return JsString::from_unit(self, u16::from(b'0') + digits as u16);
        }
        let count = digits.checked_ilog10().unwrap_or(0) as usize + 1;
        let whole_end = usize::from(is_negative) + count.saturating_sub(places).max(1);
        let length = whole_end + usize::from(places > 0) + places;
        JsString::build_latin1(self, length, |text| {
            let (whole, rest) = text.split_at_mut(whole_end);
            if let [point, fraction @ ..] = rest {
                digits = write_low_digits(fraction, digits);
                *point = b'.';
            }
            write_low_digits(whole, digits);
            if is_negative {
                whole[0] = b'-';
            }
        })
    }
}

/// Fills `text` with the last digits of `number`, and gives what is left of it.
#[inline]
pub fn write_low_digits(text: &mut [u8], mut number: u64) -> u64 {
    let (first, pairs) = text.as_rchunks_mut();
    for pair in pairs.iter_mut().rev() {
        let low = (number % 100) as u8;
        *pair = [b'0' + low / 10, b'0' + low % 10];
        number /= 100;
    }
    if let [first] = first {
        *first = b'0' + (number % 10) as u8;
        number /= 10;
    }
    number
}
