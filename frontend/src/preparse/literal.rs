//! The tokens that are literals: numbers, strings, templates and RegExps.

use std::ops::Range;

use super::lexer::{Lexer, is_ascii_in_name, starts_with_line_terminator};
use super::token::Kind;
use crate::nesting::unicode_escape;

enum Escape {
    Plain,
    /// `\1`, `\00` or `\8`, which only sloppy strings may have.
    Octal,
    Malformed,
}

impl<'a> Lexer<'a> {
    pub(super) fn number(&mut self) -> Kind {
        let is_well_formed = match self.rest() {
            [b'0', b'x' | b'X', ..] => self.prefixed_integer(16),
            [b'0', b'o' | b'O', ..] => self.prefixed_integer(8),
            [b'0', b'b' | b'B', ..] => self.prefixed_integer(2),
            [b'0', b'0'..=b'9' | b'_', ..] => {
                self.token.is_irregular = true;
                self.skip_while(|byte| byte.is_ascii_digit());
                !self.rest().starts_with(b".")
            }
            _ => self.decimal(),
        };
        match self.rest() {
            [b'\\' | 0x80.., ..] => Kind::Unknown,
            [next, ..] if is_ascii_in_name(*next) => Kind::Unknown,
            _ if is_well_formed => Kind::Number,
            _ => Kind::Unknown,
        }
    }

    fn prefixed_integer(&mut self, radix: u32) -> bool {
        self.position += "0x".len();
        let has_digits = self.digits(radix);
        self.eat(b'n');
        has_digits
    }

    fn decimal(&mut self) -> bool {
        if self.digits(10) && self.eat(b'n') {
            return true;
        }
        if self.eat(b'.') {
            self.digits(10);
        }
        if self.eat(b'e') || self.eat(b'E') {
            _ = self.eat(b'+') || self.eat(b'-');
            return self.digits(10);
        }
        true
    }

    /// Skips digits with single separators between them, and returns whether there were any.
    #[inline]
    fn digits(&mut self, radix: u32) -> bool {
        let is_digit = |byte: u8| char::from(byte).is_digit(radix);
        let start = self.position;
        loop {
            self.skip_while(is_digit);
            match self.rest() {
                [b'_', next, ..] if self.position > start && is_digit(*next) => self.position += 1,
                _ => return self.position > start,
            }
        }
    }

    pub(super) fn string(&mut self, quote: u8) -> Kind {
        self.position += 1;
        loop {
            self.skip_while(|byte| byte != quote && !matches!(byte, b'\\' | b'\n' | b'\r'));
            if self.eat(quote) {
                return Kind::String;
            }
            if !self.eat(b'\\') {
                return Kind::Unknown;
            }
            match self.escape() {
                Escape::Plain => {}
                Escape::Octal => self.token.is_irregular = true,
                Escape::Malformed => return Kind::Unknown,
            }
        }
    }

    /// Reads a part of a template, after its backtick or brace.
    pub(super) fn template(&mut self) -> Kind {
        loop {
            let Some(length) = memchr::memchr3(b'`', b'$', b'\\', self.rest()) else {
                return Kind::Unknown;
            };
            let found = self.rest()[length];
            self.position += length + 1;
            match found {
                b'`' => return Kind::TemplateEnd,
                b'$' if self.eat(b'{') => return Kind::TemplatePart,
                b'$' => {}
                _ => self.token.is_irregular |= !matches!(self.escape(), Escape::Plain),
            }
        }
    }

    /// Judges what follows a backslash, and skips as much of it as could be taken for an end.
    fn escape(&mut self) -> Escape {
        let rest = self.rest();
        self.position += match rest {
            [] => 0,
            [b'\r', b'\n', ..] => 2,
            _ => 1,
        };
        match rest {
            [b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                Escape::Plain
            }
            [b'u', digits @ ..] if unicode_escape(digits).0.is_some() => Escape::Plain,
            [] | [b'x' | b'u', ..] => Escape::Malformed,
            [b'0', b'0'..=b'9', ..] | [b'1'..=b'9', ..] => Escape::Octal,
            _ => Escape::Plain,
        }
    }

    /// Reads the token again as a RegExp, and gives where its pattern is, and its flags.
    pub(super) fn regexp(&mut self) -> Option<(Range<u32>, &'a str)> {
        let start = self.token.start + 1;
        self.position = start as usize;
        let mut is_in_class = false;
        let mut is_escaped = false;
        loop {
            let rest = self.rest();
            if starts_with_line_terminator(rest) {
                return None;
            }
            match rest.first()? {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'[' => is_in_class = true,
                b']' => is_in_class = false,
                b'/' if !is_in_class => break,
                _ => {}
            }
            self.position += 1;
        }
        let end = self.position;
        self.position += 1;
        self.skip_while(is_ascii_in_name);
        let flags = &self.text[end + 1..self.position];
        let goes_on = matches!(self.rest(), [b'\\' | 0x80.., ..]);
        (are_valid_flags(flags) && !goes_on).then_some((start..end as u32, flags))
    }

    #[inline]
    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.rest().first() == Some(&byte);
        self.position += usize::from(is_next);
        is_next
    }
}

fn are_valid_flags(flags: &str) -> bool {
    let distinct = "dgimsuvy".chars().filter(|&flag| flags.contains(flag));
    distinct.count() == flags.len() && !(flags.contains('u') && flags.contains('v'))
}
