//! Splits a source into tokens at the same places as oxc does, and tells them apart only as far as
//! nesting needs.
//!
//! oxc goes on after some errors, such as a malformed escape, and so does this lexer.

use oxc_syntax::identifier::{is_identifier_part, is_identifier_start, is_irregular_whitespace};

use super::word::Word;
use crate::source::is_line_terminator;

/// What oxc keeps for a comment, or for a character of unusual white space.
const TRIVIA_BYTES: usize = 48;
/// What oxc keeps for an error that it goes on after.
const DIAGNOSTIC_BYTES: usize = 512;
/// oxc decodes a literal that has escapes into a buffer that doubles.
const BYTES_PER_DECODED_BYTE: usize = 4;
/// A RegExp has no more flags than this without an error.
const MAX_FLAGS: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token {
    Word(Word),
    /// A number, a string, a RegExp or a private name.
    Literal,
    /// A template up to its end, or up to a `${`.
    Template {
        is_complete: bool,
    },
    OpenParenthesis,
    OpenSquare,
    OpenBrace,
    CloseParenthesis,
    CloseSquare,
    CloseBrace,
    Semicolon,
    Comma,
    Colon,
    Question,
    /// `.` or `?.`.
    Dot,
    Spread,
    /// `=`.
    Assign,
    /// `=>`, `**` or a compound assignment: what groups to the right.
    RightOperator,
    /// `<` or `<<`, which may begin TypeScript's type arguments.
    Less,
    /// Any other operator that can stand between two operands.
    LeftOperator,
    /// `++` or `--`.
    Update,
    /// `!` or `~`.
    Not,
    /// A `/` that is not known yet to divide or to begin a RegExp.
    Slash,
    At,
    /// The end of the source, or of what oxc can read of it.
    End,
}

#[derive(Clone, Copy)]
pub struct Lexer<'a> {
    text: &'a str,
    is_module: bool,
    pub position: usize,
    /// Whether a line terminator came before the last token.
    pub is_on_new_line: bool,
    /// What oxc allocates for the last token, besides its node.
    pub extra_bytes: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(text: &'a str, position: usize, is_module: bool) -> Self {
        Lexer {
            text,
            is_module,
            position,
            is_on_new_line: false,
            extra_bytes: 0,
        }
    }

    #[inline]
    pub fn next(&mut self) -> Token {
        self.skip_trivia();
        let Some(&first) = self.rest().first() else {
            return Token::End;
        };
        let (token, length) = match first {
            b'(' => (Token::OpenParenthesis, 1),
            b'[' => (Token::OpenSquare, 1),
            b'{' => (Token::OpenBrace, 1),
            b')' => (Token::CloseParenthesis, 1),
            b']' => (Token::CloseSquare, 1),
            b'}' => (Token::CloseBrace, 1),
            b';' => (Token::Semicolon, 1),
            b',' => (Token::Comma, 1),
            b':' => (Token::Colon, 1),
            b'/' => (Token::Slash, 1),
            b'@' => (Token::At, 1),
            b'~' => (Token::Not, 1),
            b'"' | b'\'' => return self.string(first),
            b'`' => {
                self.position += 1;
                return self.template();
            }
            b'#' => {
                self.position += 1;
                self.word();
                return Token::Literal;
            }
            b'0'..=b'9' => return self.number(),
            b'.' if self.rest().get(1).is_some_and(u8::is_ascii_digit) => return self.number(),
            b'a'..=b'z' | b'A'..=b'Z' | b'_' | b'$' | b'\\' | 0x80.. => {
                return Token::Word(self.word());
            }
            _ => operator(self.rest()),
        };
        self.position += length;
        token
    }

    /// Moves to the start of the next token.
    #[inline]
    pub fn skip_trivia(&mut self) {
        self.is_on_new_line = self.position == 0;
        self.extra_bytes = 0;
        loop {
            match self.rest() {
                [b' ' | b'\t', ..] => self.position += 1,
                [b'\n' | b'\r', ..] => {
                    self.position += 1;
                    self.is_on_new_line = true;
                }
                [b'/', b'/', ..] => self.line_comment(),
                [b'/', b'*', ..] => self.block_comment(),
                [b'#', b'!', ..] if self.position == 0 => self.line_comment(),
                [b'<', b'!', b'-', b'-', ..] if !self.is_module || self.is_on_new_line => {
                    self.extra_bytes += if self.is_module { DIAGNOSTIC_BYTES } else { 0 };
                    self.line_comment();
                }
                [b'-', b'-', b'>', ..] if !self.is_module && self.is_on_new_line => {
                    self.line_comment()
                }
                [0x0b | 0x0c | 0x80.., ..] if let Some(space) = self.unusual_space() => {
                    self.position += space.len_utf8();
                    self.is_on_new_line |= is_line_terminator(space);
                    self.extra_bytes += TRIVIA_BYTES;
                }
                _ => return,
            }
        }
    }

    /// The position as a place for an error. A token without an end may stop inside a character.
    pub fn character_start(&self) -> u32 {
        self.text.floor_char_boundary(self.position) as u32
    }

    /// Reads the rest of an operator after its slash.
    pub fn division(&mut self) -> Token {
        if self.eat(b'=') {
            Token::RightOperator
        } else {
            Token::LeftOperator
        }
    }

    /// Reads the rest of a RegExp after its first slash.
    pub fn regexp(&mut self) -> Token {
        let mut is_in_class = false;
        let mut is_escaped = false;
        loop {
            let rest = self.rest();
            if rest.is_empty() || starts_with_line_terminator(rest) {
                return Token::End;
            }
            self.position += 1;
            match rest[0] {
                _ if is_escaped => is_escaped = false,
                b'\\' => is_escaped = true,
                b'[' => is_in_class = true,
                b']' => is_in_class = false,
                b'/' if !is_in_class => break,
                _ => {}
            }
        }
        let flags = self.skip_while(is_ascii_in_name);
        let wrong_flags = if flags.len() > MAX_FLAGS {
            flags.len()
        } else {
            count_wrong_flags(flags)
        };
        self.extra_bytes += wrong_flags * DIAGNOSTIC_BYTES;
        Token::Literal
    }

    /// Reads a part of a template, after its backtick or brace.
    pub fn template(&mut self) -> Token {
        let start = self.position;
        let is_complete = loop {
            self.skip_while(|byte| !matches!(byte, b'`' | b'$' | b'\\'));
            match self.rest() {
                [] | [b'\\'] => return Token::End,
                [b'`', ..] => break true,
                [b'$', b'{', ..] => break false,
                [b'\\', ..] => self.position += 2,
                _ => self.position += 1,
            }
        };
        self.position += if is_complete { "`".len() } else { "${".len() };
        self.extra_bytes += (self.position - start) * BYTES_PER_DECODED_BYTE;
        Token::Template { is_complete }
    }

    fn string(&mut self, quote: u8) -> Token {
        let start = self.position;
        let mut has_escapes = false;
        self.position += 1;
        loop {
            self.skip_while(|byte| byte != quote && !matches!(byte, b'\\' | b'\n' | b'\r'));
            match self.rest() {
                [b'\\', b'\r', b'\n', ..] => self.position += 3,
                [b'\\', escape @ ..] if !escape.is_empty() => {
                    if is_malformed_escape(escape) {
                        self.extra_bytes += DIAGNOSTIC_BYTES;
                    }
                    self.position += 2;
                }
                _ => break,
            }
            has_escapes = true;
        }
        if has_escapes {
            self.extra_bytes += (self.position - start) * BYTES_PER_DECODED_BYTE;
        }
        if self.eat(quote) {
            Token::Literal
        } else {
            Token::End
        }
    }

    fn number(&mut self) -> Token {
        let is_digit = |byte: u8| byte.is_ascii_digit() || byte == b'_';
        let integer = self.skip_while(is_digit);
        let is_legacy_octal =
            matches!(integer, [b'0', _, ..]) && integer.iter().all(|&digit| digit < b'8');
        if !is_legacy_octal && self.eat(b'.') {
            self.skip_while(is_digit);
        }
        if matches!(self.rest(), [b'e' | b'E', b'+' | b'-', ..]) {
            self.position += 2;
        }
        // An exponent, the digits after `0x`, or the `n` of a BigInt.
        self.skip_while(is_ascii_in_name);
        Token::Literal
    }

    #[inline]
    fn word(&mut self) -> Word {
        let ascii = self.skip_while(is_ascii_in_name);
        match self.rest() {
            [b'\\' | 0x80.., ..] => self.unusual_word(ascii),
            _ => Word::of(ascii),
        }
    }

    /// Reads on after `start`. oxc takes a keyword with escapes for that keyword, and leaves out
    /// malformed escapes.
    #[cold]
    fn unusual_word(&mut self, start: &[u8]) -> Word {
        let mut name = start.to_vec();
        let mut is_first = start.is_empty();
        while let Some(next) = self.character() {
            let mut character = Some(next);
            if next == '\\' {
                self.position += 1;
                let is_allowed = if is_first {
                    is_identifier_start
                } else {
                    is_identifier_part
                };
                character = self.escape_in_name().filter(|&decoded| is_allowed(decoded));
            } else if is_identifier_part(next) || !(next.is_ascii() || is_space(next)) {
                self.position += next.len_utf8();
            } else {
                break;
            }
            match character {
                Some(character) => name.extend(character.encode_utf8(&mut [0; 4]).bytes()),
                None => self.extra_bytes += DIAGNOSTIC_BYTES,
            }
            is_first = false;
        }
        self.extra_bytes += name.len() * BYTES_PER_DECODED_BYTE;
        Word::of(&name)
    }

    /// Reads what follows a backslash in a name. oxc swallows the character there, whatever it is.
    fn escape_in_name(&mut self) -> Option<char> {
        let letter = self.character()?;
        self.position += letter.len_utf8();
        if letter != 'u' {
            return None;
        }
        let (code, length) = unicode_escape(self.rest());
        self.position += length;
        char::from_u32(code?)
    }

    fn line_comment(&mut self) {
        self.extra_bytes += TRIVIA_BYTES;
        loop {
            self.skip_while(|byte| !matches!(byte, b'\n' | b'\r' | SEPARATOR_FIRST_BYTE));
            if self.rest().is_empty() || starts_with_line_terminator(self.rest()) {
                return;
            }
            self.position += 1;
        }
    }

    fn block_comment(&mut self) {
        self.extra_bytes += TRIVIA_BYTES;
        self.position += "/*".len();
        loop {
            self.skip_while(|byte| !matches!(byte, b'*' | b'\n' | b'\r' | SEPARATOR_FIRST_BYTE));
            match self.rest() {
                [] => return,
                [b'*', b'/', ..] => break,
                rest => self.is_on_new_line |= starts_with_line_terminator(rest),
            }
            self.position += 1;
        }
        self.position += "*/".len();
    }

    fn unusual_space(&self) -> Option<char> {
        self.character().filter(|&character| is_space(character))
    }

    fn character(&self) -> Option<char> {
        self.text[self.position..].chars().next()
    }

    #[inline]
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    fn eat(&mut self, byte: u8) -> bool {
        let is_next = self.rest().first() == Some(&byte);
        self.position += usize::from(is_next);
        is_next
    }

    #[inline]
    fn skip_while(&mut self, is_skipped: impl Fn(u8) -> bool) -> &'a [u8] {
        let rest = self.rest();
        let mut length = 0;
        while length < rest.len() && is_skipped(rest[length]) {
            length += 1;
        }
        self.position += length;
        &rest[..length]
    }
}

/// The operator at the start of `text`, and its length.
#[inline]
fn operator(text: &[u8]) -> (Token, usize) {
    match text {
        [b'.', b'.', b'.', ..] => (Token::Spread, 3),
        [b'.', ..] => (Token::Dot, 1),
        [b'?', b'.', b'0'..=b'9', ..] => (Token::Question, 1),
        [b'?', b'.', ..] => (Token::Dot, 2),
        [b'>', b'>', b'>', b'=', ..] => (Token::RightOperator, 4),
        [b'=' | b'!', b'=', b'=', ..] | [b'>', b'>', b'>', ..] => (Token::LeftOperator, 3),
        [b'=' | b'!' | b'<' | b'>', b'=', ..] => (Token::LeftOperator, 2),
        [
            first @ (b'*' | b'<' | b'>' | b'&' | b'|' | b'?'),
            second,
            b'=',
            ..,
        ] if first == second => (Token::RightOperator, 3),
        [b'=', b'>', ..] | [b'*', b'*', ..] => (Token::RightOperator, 2),
        [b'+' | b'-' | b'*' | b'%' | b'&' | b'|' | b'^', b'=', ..] => (Token::RightOperator, 2),
        [b'+', b'+', ..] | [b'-', b'-', ..] => (Token::Update, 2),
        [b'>', b'>', ..] | [b'&', b'&', ..] | [b'|', b'|', ..] | [b'?', b'?', ..] => {
            (Token::LeftOperator, 2)
        }
        [b'<', b'<', ..] => (Token::Less, 2),
        [b'<', ..] => (Token::Less, 1),
        [b'=', ..] => (Token::Assign, 1),
        [b'?', ..] => (Token::Question, 1),
        [b'!', ..] => (Token::Not, 1),
        [b'+' | b'-' | b'*' | b'%' | b'&' | b'|' | b'^' | b'>', ..] => (Token::LeftOperator, 1),
        // A control character.
        _ => (Token::End, 1),
    }
}

/// Reads `XXXX` or `{X}` after a `\u`. Gives the code unless that is malformed, and how many bytes
/// were read.
pub fn unicode_escape(text: &[u8]) -> (Option<u32>, usize) {
    const PLAIN_DIGITS: usize = 4;
    let has_braces = text.first() == Some(&b'{');
    let mut length = usize::from(has_braces);
    let mut code = 0;
    while let Some(digit) = text
        .get(length)
        .and_then(|&byte| char::from(byte).to_digit(16))
    {
        code = code * 16 + digit;
        length += 1;
        if code > u32::from(char::MAX) {
            return (None, length);
        }
        if !has_braces && length == PLAIN_DIGITS {
            return (Some(code), length);
        }
    }
    let is_closed = has_braces && length > 1 && text.get(length) == Some(&b'}');
    if is_closed {
        (Some(code), length + 1)
    } else {
        (None, length)
    }
}

/// `escape` is what follows a backslash in a string.
fn is_malformed_escape(escape: &[u8]) -> bool {
    match escape {
        [b'u', digits @ ..] => unicode_escape(digits).0.is_none(),
        [b'x', high, low, ..] => !high.is_ascii_hexdigit() || !low.is_ascii_hexdigit(),
        _ => false,
    }
}

fn count_wrong_flags(flags: &[u8]) -> usize {
    let is_wrong = |&index: &usize| {
        !b"dgimsuvy".contains(&flags[index]) || flags[..index].contains(&flags[index])
    };
    (0..flags.len()).filter(is_wrong).count()
}

/// That of U+2028 and U+2029 in UTF-8.
const SEPARATOR_FIRST_BYTE: u8 = 0xe2;

fn starts_with_line_terminator(text: &[u8]) -> bool {
    matches!(
        text,
        [b'\n' | b'\r', ..] | [SEPARATOR_FIRST_BYTE, 0x80, 0xa8 | 0xa9, ..]
    )
}

/// What oxc skips besides blanks and tabs.
fn is_space(character: char) -> bool {
    is_irregular_whitespace(character) || is_line_terminator(character)
}

#[inline]
fn is_ascii_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$')
}
