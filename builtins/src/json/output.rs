//! The text that `JSON.stringify` writes. Its many short pieces gather in a small buffer, so that
//! the limits are checked only when that is full.

use tiderace_regexp::code_point_at;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::string::{Chars, JsString, StringBuilder};
use tiderace_runtime::{JsResult, Vm};

use super::scan::{copy_plain, is_special, plain_length};

const BUFFER_SIZE: usize = 1024;
/// A longer piece bypasses the buffer.
const MAX_PIECE: usize = 256;

pub(super) struct Output {
    text: StringBuilder,
    /// The Latin-1 characters that follow `text`.
    buffer: [u8; BUFFER_SIZE],
    buffered: usize,
}

impl Output {
    #[inline]
    pub fn new() -> Output {
        Output {
            text: StringBuilder::new(),
            buffer: [0; _],
            buffered: 0,
        }
    }

    pub fn finish(&mut self, vm: &mut Vm) -> JsResult<Gc<JsString>> {
        if self.text.chars().is_empty() {
            let chars = Chars::Latin1(&self.buffer[..self.buffered]);
            return Ok(JsString::from_chars(vm, chars));
        }
        self.flush(vm)?;
        self.text.finish(vm)
    }

    #[inline(never)]
    fn flush(&mut self, vm: &mut Vm) -> JsResult<()> {
        let length = std::mem::take(&mut self.buffered);
        self.text.append(vm, Chars::Latin1(&self.buffer[..length]))
    }

    /// The next `length` bytes of the buffer, which the caller fills.
    #[inline(always)]
    fn take(&mut self, vm: &mut Vm, length: usize) -> JsResult<&mut [u8]> {
        if self.buffered + length > BUFFER_SIZE {
            self.flush(vm)?;
        }
        let start = self.buffered;
        self.buffered += length;
        Ok(&mut self.buffer[start..start + length])
    }

    /// `text` is short.
    #[inline(always)]
    pub fn ascii(&mut self, vm: &mut Vm, text: &str) -> JsResult<()> {
        self.take(vm, text.len())?.copy_from_slice(text.as_bytes());
        Ok(())
    }

    #[inline]
    pub fn chars(&mut self, vm: &mut Vm, chars: Chars<'_>) -> JsResult<()> {
        match chars {
            Chars::Latin1(units) if units.len() <= MAX_PIECE => {
                copy_plain(self.take(vm, units.len())?, units);
                Ok(())
            }
            _ => {
                self.flush(vm)?;
                self.text.append(vm, chars)
            }
        }
    }

    #[inline]
    pub fn integer(&mut self, vm: &mut Vm, integer: i32) -> JsResult<()> {
        let mut digits = itoa::Buffer::new();
        self.chars(vm, Chars::Latin1(digits.format(integer).as_bytes()))
    }

    pub fn number(&mut self, vm: &mut Vm, number: f64) -> JsResult<()> {
        if !number.is_finite() {
            return self.ascii(vm, "null");
        }
        let mut digits = ryu_js::Buffer::new();
        self.chars(vm, Chars::Latin1(digits.format_finite(number).as_bytes()))
    }

    /// [QuoteJSONString](https://tc39.es/ecma262/#sec-quotejsonstring)
    #[inline(always)]
    pub fn quote(&mut self, vm: &mut Vm, chars: Chars<'_>) -> JsResult<()> {
        if let Chars::Latin1(units) = chars
            && units.len() <= MAX_PIECE
        {
            if let [open, inside @ .., close] = self.take(vm, units.len() + 2)?
                && copy_plain(inside, units)
            {
                *open = b'"';
                *close = b'"';
                return Ok(());
            }
            self.buffered -= units.len() + 2;
        }
        self.quote_in_pieces(vm, chars)
    }

    #[inline(never)]
    fn quote_in_pieces(&mut self, vm: &mut Vm, chars: Chars<'_>) -> JsResult<()> {
        self.ascii(vm, "\"")?;
        let mut position = 0;
        loop {
            let special = match chars {
                Chars::Latin1(units) => position + plain_length(&units[position..]),
                Chars::Wide(units) => next_to_escape(units, position),
            };
            self.chars(vm, chars.slice(position..special))?;
            match chars.get(special) {
                None => return self.ascii(vm, "\""),
                Some(0x08) => self.ascii(vm, "\\b")?,
                Some(0x09) => self.ascii(vm, "\\t")?,
                Some(0x0A) => self.ascii(vm, "\\n")?,
                Some(0x0C) => self.ascii(vm, "\\f")?,
                Some(0x0D) => self.ascii(vm, "\\r")?,
                Some(0x22) => self.ascii(vm, "\\\"")?,
                Some(0x5C) => self.ascii(vm, "\\\\")?,
                Some(unit) => self.ascii(vm, &format!("\\u{unit:04x}"))?,
            }
            position = special + 1;
        }
    }
}

/// The index of the next control character, quote, backslash or lone surrogate, or else the length.
fn next_to_escape(units: &[u16], mut index: usize) -> usize {
    let is_plain = |&&unit: &&u16| unit < 0xD800 && !is_special(unit.into());
    index += units[index..].iter().take_while(is_plain).count();
    while let Some((code, next)) = code_point_at(units, index)
        && !is_special(code)
        && !(0xD800..0xE000).contains(&code)
    {
        index = next;
    }
    index
}
