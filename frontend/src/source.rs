//! Source text, and the way from a byte offset to a line and a column.

use std::sync::OnceLock;

/// A script's name and text.
#[derive(Debug)]
pub struct Source {
    pub name: String,
    pub text: String,
    /// What `import()` resolves against: the name, or for code made from a string, the referrer of its maker.
    pub referrer: String,
    /// One of the engine's own built-ins, which prints as native code.
    pub is_builtin: bool,
    line_starts: OnceLock<Vec<u32>>,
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
        Source { referrer: name.clone(), name, text: text.into(), is_builtin: false, line_starts: OnceLock::new() }
    }

    pub fn builtin(name: &str, text: &str) -> Source {
        Source { is_builtin: true, ..Source::new(name, text) }
    }

    pub fn with_referrer(self, referrer: String) -> Source {
        Source { referrer, ..self }
    }

    pub fn location(&self, position: Position) -> Location {
        let starts = self.line_starts();
        let line = starts.partition_point(|&start| start <= position.0);
        let before = &self.text[starts[line - 1] as usize..position.0 as usize];
        Location { line: line as u32, column: before.chars().count() as u32 + 1 }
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
            std::iter::once(0).chain(ends.map(|(at, end)| (at + end.len()) as u32)).collect()
        })
    }
}

pub(crate) fn is_line_terminator(character: char) -> bool {
    matches!(character, '\n' | '\r' | '\u{2028}' | '\u{2029}')
}
