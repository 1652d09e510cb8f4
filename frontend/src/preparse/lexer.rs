//! Splits the text into tokens, one at a time. The grammar says where a RegExp begins and where a
//! template goes on.

use oxc_syntax::identifier::{is_identifier_part, is_identifier_start};

use super::spellings::{NameId, Spellings};
use super::token::{Kind, Token};

/// The first byte of U+2028 and U+2029.
pub const SEPARATOR: u8 = 0xe2;

pub struct Lexer<'a> {
    pub text: &'a str,
    pub token: Token,
    /// The end of the token.
    pub position: usize,
    pub spellings: Spellings<'a>,
}

impl<'a> Lexer<'a> {
    /// It is before the first token.
    pub fn new(text: &'a str) -> Self {
        let mut lexer = Lexer {
            text,
            token: Token {
                kind: Kind::Unknown,
                is_on_new_line: false,
                is_irregular: false,
                name: NameId::NONE,
                start: 0,
            },
            position: 0,
            spellings: Spellings::new(),
        };
        if text.starts_with("#!") {
            lexer.line_comment();
        }
        lexer
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    #[inline]
    pub fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) {
        let bytes = self.text.as_bytes();
        let mut position = self.position;
        while position < bytes.len() && is_skipped(bytes[position]) {
            position += 1;
        }
        self.position = position;
    }

    /// Reads the next token.
    pub fn next(&mut self) {
        self.token.is_on_new_line = false;
        self.token.is_irregular = false;
        self.token.name = NameId::NONE;
        self.token.kind = loop {
            self.token.start = self.position as u32;
            let rest = self.rest();
            let Some(&first) = rest.first() else {
                break Kind::End;
            };
            let (kind, length) = match first {
                b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' => break self.word(),
                b' ' | b'\t' | 0x0b | 0x0c => {
                    self.position += 1;
                    continue;
                }
                b'\n' | b'\r' => {
                    self.token.is_on_new_line = true;
                    self.skip_while(|byte| matches!(byte, b' ' | b'\t' | b'\n' | b'\r'));
                    continue;
                }
                b'(' => (Kind::OpenParenthesis, 1),
                b')' => (Kind::CloseParenthesis, 1),
                b'[' => (Kind::OpenSquare, 1),
                b']' => (Kind::CloseSquare, 1),
                b'{' => (Kind::OpenBrace, 1),
                b'}' => (Kind::CloseBrace, 1),
                b';' => (Kind::Semicolon, 1),
                b',' => (Kind::Comma, 1),
                b':' => (Kind::Colon, 1),
                b'~' => (Kind::Not, 1),
                b'"' | b'\'' => break self.string(first),
                b'`' => {
                    self.position += 1;
                    break self.template();
                }
                b'0'..=b'9' => break self.number(),
                b'.' => match rest {
                    [_, b'0'..=b'9', ..] => break self.number(),
                    [_, b'.', b'.', ..] => (Kind::Spread, 3),
                    _ => (Kind::Dot, 1),
                },
                b'/' => match rest {
                    [_, b'/', ..] => {
                        self.line_comment();
                        continue;
                    }
                    [_, b'*', ..] if self.block_comment() => continue,
                    [_, b'*', ..] => break Kind::Unknown,
                    [_, b'=', ..] => (Kind::SlashAssign, 2),
                    _ => (Kind::Slash, 1),
                },
                b'=' => match rest {
                    [_, b'=', b'=', ..] => (Kind::Binary, 3),
                    [_, b'=', ..] => (Kind::Binary, 2),
                    [_, b'>', ..] => (Kind::Arrow, 2),
                    _ => (Kind::Assign, 1),
                },
                b'!' => match rest {
                    [_, b'=', b'=', ..] => (Kind::Binary, 3),
                    [_, b'=', ..] => (Kind::Binary, 2),
                    _ => (Kind::Not, 1),
                },
                b'#' => {
                    self.position += 1;
                    break self.unusual_word();
                }
                0x80.. => match self.character() {
                    Some(space @ ('\u{a0}' | '\u{feff}')) => {
                        self.position += space.len_utf8();
                        continue;
                    }
                    _ => break self.unusual_word(),
                },
                _ => operator(rest),
            };
            self.position += length;
            break kind;
        };
    }

    /// Skips the name of a property if it follows at once and is plain, and returns whether it did.
    #[inline]
    pub fn skip_property_name(&mut self) -> bool {
        let start = self.position;
        self.skip_while(is_ascii_in_name);
        let is_plain = self.position > start
            && !self.text.as_bytes()[start].is_ascii_digit()
            && !matches!(self.rest(), [b'\\' | 0x80.., ..]);
        if !is_plain {
            self.position = start;
        }
        is_plain
    }

    /// The token after this one.
    pub fn peek(&mut self) -> Token {
        let (token, position) = (self.token, self.position);
        self.next();
        self.position = position;
        std::mem::replace(&mut self.token, token)
    }

    /// Whether a colon follows, with nothing but blanks before it.
    #[inline]
    pub fn is_before_colon(&self) -> bool {
        self.rest().iter().find(|&&byte| byte != b' ') == Some(&b':')
    }

    pub fn spelling(&self) -> &'a str {
        &self.text[self.token.start as usize..self.position]
    }

    #[inline]
    fn word(&mut self) -> Kind {
        self.position += 1;
        self.skip_while(is_ascii_in_name);
        if let [b'\\' | 0x80.., ..] = self.rest() {
            return self.rest_of_word();
        }
        self.finish_word()
    }

    /// Reads a word whose first character may be anything.
    #[cold]
    fn unusual_word(&mut self) -> Kind {
        match self.character() {
            Some(first) if is_identifier_start(first) => self.rest_of_word(),
            _ => Kind::Unknown,
        }
    }

    #[cold]
    fn rest_of_word(&mut self) -> Kind {
        while let Some(next) = self.character() {
            if next == '\\' {
                return Kind::Unknown;
            }
            if !is_identifier_part(next) {
                break;
            }
            self.position += next.len_utf8();
        }
        self.finish_word()
    }

    #[inline]
    fn finish_word(&mut self) -> Kind {
        let start = self.token.start as usize;
        let (name, kind) = self
            .spellings
            .intern(self.text.as_bytes(), start, self.position);
        self.token.name = name;
        kind
    }

    fn character(&self) -> Option<char> {
        self.text.get(self.position..)?.chars().next()
    }

    fn line_comment(&mut self) {
        loop {
            let rest = self.rest();
            self.position += memchr::memchr3(b'\n', b'\r', SEPARATOR, rest).unwrap_or(rest.len());
            if self.rest().is_empty() || starts_with_line_terminator(self.rest()) {
                return;
            }
            self.position += 1;
        }
    }

    /// Returns whether the comment has an end.
    fn block_comment(&mut self) -> bool {
        let inside = &self.rest()["/*".len()..];
        let is_end = |&slash: &usize| inside[..slash].ends_with(b"*");
        let Some(slash) = memchr::memchr_iter(b'/', inside).find(is_end) else {
            return false;
        };
        self.token.is_on_new_line |=
            memchr::memchr3_iter(b'\n', b'\r', SEPARATOR, &inside[..slash])
                .any(|at| starts_with_line_terminator(&inside[at..]));
        self.position += "/*".len() + slash + 1;
        true
    }
}

/// The operator at the start of `text`, and its length.
#[inline]
fn operator(text: &[u8]) -> (Kind, usize) {
    match text {
        [b'?', b'.', b'0'..=b'9', ..] => (Kind::Question, 1),
        [b'?', b'.', ..] => (Kind::QuestionDot, 2),
        // The other comment of HTML, `-->`, can be only where `--` and `>` would be an error.
        [b'<', b'!', b'-', b'-', ..] => (Kind::Unknown, 0),
        [b'>', b'>', b'>', b'=', ..] => (Kind::CompoundAssign, 4),
        [b'>', b'>', b'>', ..] => (Kind::Binary, 3),
        [b'*', b'*', b'=', ..]
        | [b'<', b'<', b'=', ..]
        | [b'>', b'>', b'=', ..]
        | [b'&', b'&', b'=', ..]
        | [b'|', b'|', b'=', ..]
        | [b'?', b'?', b'=', ..] => (Kind::CompoundAssign, 3),
        [b'+' | b'-' | b'*' | b'%' | b'&' | b'|' | b'^', b'=', ..] => (Kind::CompoundAssign, 2),
        [b'<' | b'>', b'=', ..] | [b'<', b'<', ..] | [b'>', b'>', ..] => (Kind::Binary, 2),
        [b'+', b'+', ..] | [b'-', b'-', ..] => (Kind::Update, 2),
        [b'&', b'&', ..] | [b'|', b'|', ..] => (Kind::Logical, 2),
        [b'?', b'?', ..] => (Kind::Coalesce, 2),
        [b'*', b'*', ..] => (Kind::Power, 2),
        [b'?', ..] => (Kind::Question, 1),
        [b'*', ..] => (Kind::Star, 1),
        [b'%', ..] => (Kind::Percent, 1),
        [b'+' | b'-', ..] => (Kind::Sign, 1),
        [b'<' | b'>' | b'&' | b'|' | b'^', ..] => (Kind::Binary, 1),
        _ => (Kind::Unknown, 0),
    }
}

pub fn starts_with_line_terminator(text: &[u8]) -> bool {
    matches!(
        text,
        [b'\n' | b'\r', ..] | [SEPARATOR, 0x80, 0xa8 | 0xa9, ..]
    )
}

#[inline]
pub fn is_ascii_in_name(byte: u8) -> bool {
    static TABLE: [bool; 256] = {
        let mut table = [false; 256];
        let mut byte = 0u8;
        while byte.is_ascii() {
            table[byte as usize] = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$');
            byte += 1;
        }
        table
    };
    TABLE[usize::from(byte)]
}
