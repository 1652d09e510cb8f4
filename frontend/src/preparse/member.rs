//! The keys and modifiers of the members of object literals and classes.

use oxc_span::Span;

use super::cover::In;
use super::reader::{Declined, Preparser, Read, require};
use super::spellings::NameId;
use super::token::{Kind, Token};
use crate::parse::string_units;

/// The first token of a key.
#[derive(Clone, Copy)]
pub struct Key {
    pub token: Token,
    end: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Accessor {
    Getter,
    Setter,
}

/// A member up to the end of its key, without `static`.
#[derive(Clone, Copy)]
pub struct Head {
    pub is_async: bool,
    pub is_generator: bool,
    pub accessor: Option<Accessor>,
    pub key: Key,
}

impl Key {
    pub fn is_private(self) -> bool {
        self.token.kind == Kind::PrivateName
    }
}

impl Head {
    pub fn has_modifier(self) -> bool {
        self.is_async || self.is_generator || self.accessor.is_some()
    }
}

impl Preparser<'_> {
    pub(super) fn member_head(&mut self) -> Read<Head> {
        let modifier = match self.name() {
            word @ (NameId::ASYNC | NameId::GET | NameId::SET) if self.is_modifier() => {
                self.advance();
                word
            }
            _ => NameId::NONE,
        };
        let accessor = match modifier {
            NameId::GET => Some(Accessor::Getter),
            NameId::SET => Some(Accessor::Setter),
            _ => None,
        };
        let is_generator = self.eat(Kind::Star);
        require(!is_generator || accessor.is_none())?;
        let key = self.current_key();
        if key.is_private() {
            self.advance();
        } else {
            self.key()?;
        }
        Ok(Head {
            is_async: modifier == NameId::ASYNC,
            is_generator,
            accessor,
            key,
        })
    }

    /// Whether the current word belongs to a key that follows, and is not itself the key.
    pub(super) fn is_modifier(&mut self) -> bool {
        use Kind::{Number, OpenSquare, PrivateName, Star, String};
        let next = self.lexer.peek();
        let begins_key = next.kind.is_word()
            || matches!(next.kind, PrivateName | Number | String | OpenSquare | Star);
        begins_key && !(self.kind() == Kind::Async && next.is_on_new_line)
    }

    fn current_key(&self) -> Key {
        Key {
            token: self.lexer.token,
            end: self.end(),
        }
    }

    /// Reads a key that is not private.
    pub(super) fn key(&mut self) -> Read {
        if self.eat(Kind::OpenSquare) {
            self.assignment(In::Allowed)?;
            return self.expect(Kind::CloseSquare);
        }
        require(self.kind().is_word() || matches!(self.kind(), Kind::Number | Kind::String))?;
        self.literal()
    }

    /// Takes a key that has been read for the variable of a shorthand property.
    pub(super) fn shorthand(&mut self, key: Key) -> Read<NameId> {
        match key.token.kind {
            Kind::Name | Kind::Async => {}
            Kind::SloppyName => self.note_sloppy()?,
            _ => return Err(Declined),
        }
        Ok(key.token.name)
    }

    /// Whether the key is the well-known `name`, as a word or as a string.
    pub(super) fn is_spelled(&self, key: Key, name: NameId) -> bool {
        if key.token.kind != Kind::String {
            return key.token.name == name;
        }
        let name = name.text(&[], "");
        let inside = Span::new(key.token.start, key.end).shrink(1);
        let text = inside.source_text(&self.source.text);
        if text.len() > name.len() && text.contains('\\') {
            return name.encode_utf16().eq(string_units(self.source, inside));
        }
        text == name
    }
}
