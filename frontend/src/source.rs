//! Source text, and the way from a byte offset to a line and a column.

use std::ops::Range;
use std::sync::OnceLock;

use crate::tree::footprint::{block, of_slice};

/// A script's name and text.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// What `import()` resolves against: the name, or for code made from a string, the referrer of
    /// its maker.
    pub referrer: String,
    /// One of the engine's own built-ins, which prints as native code.
    pub is_builtin: bool,
    /// UTF-8 has no lone surrogates, so the text has a U+FFFD for each. These are their offsets and
    /// values, in order.
    lone_surrogates: Vec<(u32, u16)>,
    line_starts: OnceLock<Box<[u32]>>,
}

/// A byte offset into a [`Source`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Position(pub u32);

/// A line and a column, in characters. Both start at 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Location {
    pub line: u32,
    pub column: u32,
}

impl Source {
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        let name = name.into();
        Source {
            referrer: name.clone(),
            name,
            text: text.into(),
            is_builtin: false,
            lone_surrogates: Vec::new(),
            line_starts: OnceLock::new(),
        }
    }

    pub fn builtin(name: &str, text: &str) -> Source {
        Source {
            is_builtin: true,
            ..Source::new(name, text)
        }
    }

    pub fn with_referrer(self, referrer: String) -> Source {
        Source { referrer, ..self }
    }

    /// Appends the code units of a string, which need not be well-formed UTF-16.
    pub fn push_units(&mut self, units: impl IntoIterator<Item = u16>) {
        for decoded in char::decode_utf16(units) {
            if let Err(lone) = &decoded {
                self.lone_surrogates
                    .push((self.text.len() as u32, lone.unpaired_surrogate()));
            }
            self.text
                .push(decoded.unwrap_or(char::REPLACEMENT_CHARACTER));
        }
    }

    pub fn has_lone_surrogates(&self) -> bool {
        !self.lone_surrogates.is_empty()
    }

    /// The code units that a range of the text stands for.
    pub fn units(&self, range: Range<u32>) -> Vec<u16> {
        let mut units = Vec::with_capacity(range.len());
        let mut start = range.start as usize;
        let first = self
            .lone_surrogates
            .partition_point(|&(offset, _)| offset < range.start);
        for &(offset, unit) in self.lone_surrogates[first..]
            .iter()
            .take_while(|&&(offset, _)| offset < range.end)
        {
            units.extend(self.text[start..offset as usize].encode_utf16());
            units.push(unit);
            start = offset as usize + char::REPLACEMENT_CHARACTER.len_utf8();
        }
        units.extend(self.text[start..range.end as usize].encode_utf16());
        units
    }

    /// The memory that it takes, with the table of lines that it may make later.
    pub(crate) fn bytes(&self) -> usize {
        // The last is the first byte of U+2028 and U+2029.
        let line_ends = self
            .text
            .bytes()
            .filter(|byte| matches!(byte, b'\n' | b'\r' | 0xe2))
            .count();
        let texts = block(self.name.capacity())
            + block(self.text.capacity())
            + block(self.referrer.capacity());
        block(size_of::<Source>())
            + texts
            + of_slice(&self.lone_surrogates)
            + block((line_ends + 1) * size_of::<u32>())
    }

    pub fn location(&self, position: Position) -> Location {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= position.0);
        let before = &self.text[starts[line - 1] as usize..position.0 as usize];
        Location {
            line: line as u32,
            column: before.chars().count() as u32 + 1,
        }
    }

    /// The text of a line, without its terminator.
    pub fn line(&self, line: u32) -> Option<&str> {
        let start = *self.line_starts().get((line as usize).checked_sub(1)?)?;
        self.text[start as usize..].split(is_line_terminator).next()
    }

    fn line_starts(&self) -> &[u32] {
        self.line_starts.get_or_init(|| {
            let ends = self.text.match_indices(is_line_terminator);
            let ends = ends.filter(|&(at, _)| !self.text[at..].starts_with("\r\n"));
            std::iter::once(0)
                .chain(ends.map(|(at, end)| (at + end.len()) as u32))
                .collect()
        })
    }
}

pub(crate) fn is_line_terminator(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}
