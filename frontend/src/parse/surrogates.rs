//! Gives the strings and templates that hold a lone surrogate their right values.
//!
//! oxc's strings are UTF-8. In one with a lone surrogate, it writes each of those, and each U+FFFD,
//! as U+FFFD and four hex digits. But it forgets the digits for a U+FFFD after a backslash, and
//! does not know which U+FFFD in the source stands for a surrogate. So such literals are decoded
//! again here.

use std::fmt::Write;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Program, Str, StringLiteral, TemplateElement};
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_span::Span;

use crate::nesting::unicode_escape;
use crate::source::Source;

pub fn repair<'a>(allocator: &'a Allocator, program: &mut Program<'a>, source: &Source) {
    Repair { allocator, source }.visit_program(program);
}

struct Repair<'a, 's> {
    allocator: &'a Allocator,
    source: &'s Source,
}

impl<'a> Repair<'a, '_> {
    /// The value of the text at `span` in oxc's notation, unless oxc has it right.
    fn value(&self, span: Span, is_flagged: &mut bool) -> Option<Str<'a>> {
        if !*is_flagged
            && !span
                .source_text(&self.source.text)
                .contains(char::REPLACEMENT_CHARACTER)
        {
            return None;
        }
        let units = string_units(self.source, span);
        *is_flagged = char::decode_utf16(units.iter().copied()).any(|decoded| decoded.is_err());
        let mut value = String::new();
        for decoded in char::decode_utf16(units) {
            _ = match decoded {
                Ok(char::REPLACEMENT_CHARACTER) if *is_flagged => value.write_str("\u{fffd}fffd"),
                Ok(character) => value.write_char(character),
                Err(lone) => write!(value, "\u{fffd}{:04x}", lone.unpaired_surrogate()),
            };
        }
        Some(self.allocator.alloc_str(&value).into())
    }
}

impl<'a> VisitMut<'a> for Repair<'a, '_> {
    fn visit_string_literal(&mut self, it: &mut StringLiteral<'a>) {
        if let Some(value) = self.value(it.span.shrink(1), &mut it.lone_surrogates) {
            it.value = value;
        }
    }

    fn visit_template_element(&mut self, it: &mut TemplateElement<'a>) {
        if it.value.cooked.is_some()
            && let Some(value) = self.value(it.span, &mut it.lone_surrogates)
        {
            it.value.cooked = Some(value);
        }
    }

    fn visit_expression(&mut self, it: &mut Expression<'a>) {
        crate::recurse(|| walk_mut::walk_expression(self, it));
    }
}

const LINE_FEED: u16 = b'\n' as u16;
const CARRIAGE_RETURN: u16 = b'\r' as u16;
const BACKSLASH: u16 = b'\\' as u16;

/// The code units at `span` with a line feed for each CR and CR LF, as in the raw value of a
/// template.
pub fn raw_units(source: &Source, span: Span) -> Vec<u16> {
    let mut units = source.units(span.start..span.end);
    let mut previous = 0;
    units.retain_mut(|unit| {
        let is_second_half = previous == CARRIAGE_RETURN && *unit == LINE_FEED;
        previous = *unit;
        if *unit == CARRIAGE_RETURN {
            *unit = LINE_FEED;
        }
        !is_second_half
    });
    units
}

/// The value of a string literal whose text between the quotes is at `span`.
pub fn string_units(source: &Source, span: Span) -> Vec<u16> {
    cook(&raw_units(source, span))
}

/// Decodes escapes, which oxc has found to be well formed.
fn cook(raw: &[u16]) -> Vec<u16> {
    // Only ASCII has a meaning in an escape.
    let bytes: Vec<u8> = raw
        .iter()
        .map(|&unit| u8::try_from(unit).unwrap_or(u8::MAX))
        .collect();
    let mut cooked = Vec::with_capacity(raw.len());
    let mut index = 0;
    while index < raw.len() {
        if raw[index] != BACKSLASH {
            cooked.push(raw[index]);
            index += 1;
            continue;
        }
        let (code, length) = escape(raw[index + 1], &bytes[index + 1..]);
        index += 1 + length;
        if let Some(code) = code {
            match char::from_u32(code) {
                Some(character) => cooked.extend_from_slice(character.encode_utf16(&mut [0; 2])),
                None => cooked.push(code as u16),
            }
        }
    }
    cooked
}

/// The code that the text after a backslash stands for, if any, and the length of that text. It
/// begins with `first`.
fn escape(first: u16, text: &[u8]) -> (Option<u32>, usize) {
    let number =
        |digits: &[u8], radix| u32::from_str_radix(str::from_utf8(digits).ok()?, radix).ok();
    match text {
        _ if matches!(first, LINE_FEED | 0x2028 | 0x2029) => (None, 1),
        [b'b', ..] => (Some(0x08), 1),
        [b't', ..] => (Some(0x09), 1),
        [b'n', ..] => (Some(0x0a), 1),
        [b'v', ..] => (Some(0x0b), 1),
        [b'f', ..] => (Some(0x0c), 1),
        [b'r', ..] => (Some(0x0d), 1),
        [b'x', _, _, ..] => (number(&text[1..3], 16), 3),
        [b'u', digits @ ..] => {
            let (code, length) = unicode_escape(digits);
            (code, 1 + length)
        }
        [b'0'..=b'3', b'0'..=b'7', b'0'..=b'7', ..] => (number(&text[..3], 8), 3),
        [b'0'..=b'7', b'0'..=b'7', ..] => (number(&text[..2], 8), 2),
        [b'0'..=b'7', ..] => (number(&text[..1], 8), 1),
        _ => (Some(first.into()), 1),
    }
}
