//! The numbers that `parseInt` and `parseFloat` find at the start of a text.

use tiderace_frontend::number::{from_decimal, from_digits};
use tiderace_runtime::ops::decimal::parse_short_decimal;
use tiderace_runtime::ops::is_whitespace;
use tiderace_runtime::string::Chars;

/// A position in the text, which reads no further than the number goes.
struct Scanner<'a> {
    chars: Chars<'a>,
    at: usize,
}

impl Scanner<'_> {
    #[inline(always)]
    fn after_whitespace(chars: Chars<'_>) -> Scanner<'_> {
        Scanner {
            chars,
            at: chars.iter().take_while(|&unit| is_whitespace(unit)).count(),
        }
    }

    #[inline(always)]
    fn eat(&mut self, text: &str) -> bool {
        let matches = text
            .bytes()
            .zip(self.at..)
            .all(|(byte, at)| self.chars.get(at) == Some(byte.into()));
        self.at += if matches { text.len() } else { 0 };
        matches
    }

    #[inline(always)]
    fn sign(&mut self) -> f64 {
        if !self.eat("+") && self.eat("-") {
            -1.0
        } else {
            1.0
        }
    }

    #[inline(always)]
    fn digit(&mut self, radix: u32) -> Option<u32> {
        char::from_u32(self.chars.get(self.at)?.into())?
            .to_digit(radix)
            .inspect(|_| self.at += 1)
    }

    /// True if there were any.
    fn skip_decimal_digits(&mut self) -> bool {
        std::iter::from_fn(|| self.digit(10)).count() > 0
    }
}

/// [parseFloat](https://tc39.es/ecma262/#sec-parsefloat-string)
#[inline]
pub(super) fn float_prefix(chars: Chars<'_>) -> Option<f64> {
    if let Chars::Latin1(units) = chars
        && let Some(number) = parse_short_decimal(units)
    {
        return Some(number);
    }
    let mut scanner = Scanner::after_whitespace(chars);
    let sign = scanner.sign();
    if scanner.eat("Infinity") {
        return Some(sign * f64::INFINITY);
    }
    let start = scanner.at;
    scanner.skip_decimal_digits();
    if scanner.eat(".") {
        scanner.skip_decimal_digits();
    }
    let mut end = scanner.at;
    if scanner.eat("e") || scanner.eat("E") {
        scanner.sign();
        if scanner.skip_decimal_digits() {
            end = scanner.at;
        }
    }
    let text = chars.slice(start..end).to_ascii()?;
    Some(sign * from_decimal(&text)?)
}

/// [parseInt](https://tc39.es/ecma262/#sec-parseint-string-radix)
#[inline]
pub(super) fn integer_prefix(chars: Chars<'_>, radix: u32) -> Option<f64> {
    let mut scanner = Scanner::after_whitespace(chars);
    let sign = scanner.sign();
    let radix = match radix {
        0 | 16 if scanner.eat("0x") || scanner.eat("0X") => 16,
        0 => 10,
        2..=36 => radix,
        _ => return None,
    };
    let first = scanner.digit(radix)?;
    let rest = std::iter::from_fn(|| scanner.digit(radix));
    Some(sign * from_digits(std::iter::once(first).chain(rest), radix))
}
