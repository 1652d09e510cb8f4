//! Gives each distinct word of a source a number, so that nothing else has to compare text.

use std::hash::BuildHasher;

use hashbrown::HashTable;
use oxc_span::Span;
use rustc_hash::FxBuildHasher;

use super::token::Kind;
use crate::scope::hidden;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct NameId(pub u32);

macro_rules! well_known {
    ($($constant:ident = $text:expr, $kind:ident;)* ; $($word:literal $keyword:ident)*) => {
        /// The names that have their numbers from the start.
        pub const WELL_KNOWN: &[(&str, Kind)] = &[
            $(($text, Kind::$kind),)*
            $(($word, Kind::$keyword),)*
        ];

        #[allow(non_camel_case_types, clippy::upper_case_acronyms)]
        enum Numbered {
            $($constant,)*
        }

        impl NameId {
            $(pub const $constant: NameId = NameId(Numbered::$constant as u32);)*
        }
    };
}

well_known! {
    NONE = "%none", Unknown;
    THIS = hidden::THIS, This;
    NEW_TARGET = hidden::NEW_TARGET, Unknown;
    CALLEE = hidden::CALLEE, Unknown;
    SUPER = hidden::SUPER, Super;
    ARGUMENTS = "arguments", Name;
    EVAL = "eval", Name;
    AS = "as", Name;
    ASYNC = "async", Async;
    DEFAULT = "default", Default;
    FROM = "from", Name;
    GET = "get", Name;
    META = "meta", Name;
    OF = "of", Name;
    SET = "set", Name;
    STATIC = "static", SloppyName;
    TARGET = "target", Name;
    CONSTRUCTOR = "constructor", Name;
    PROTOTYPE = "prototype", Name;
    PROTO = "__proto__", Name;
    PRIVATE_CONSTRUCTOR = "#constructor", PrivateName;
    ;
    "await" Await "break" Break "case" Case "catch" Catch "class" Class "const" Const
    "continue" Continue "debugger" Debugger "delete" Delete "do" Do "else" Else "enum" Reserved
    "export" Export "extends" Extends "false" Constant "finally" Finally "for" For
    "function" Function "if" If "implements" SloppyName "import" Import "in" In
    "instanceof" Instanceof "interface" SloppyName "let" Let "new" New "null" Constant
    "package" SloppyName "private" SloppyName "protected" SloppyName "public" SloppyName
    "return" Return "switch" Switch "throw" Throw "true" Constant "try" Try "typeof" UnaryWord
    "var" Var "void" UnaryWord "while" While "with" With "yield" Yield
}

impl NameId {
    /// Sloppy code may declare and assign the others too, but seldom does.
    pub fn is_assignable(self) -> bool {
        self != NameId::ARGUMENTS && self != NameId::EVAL
    }

    /// `spans` are those of [`Spellings`]. A well-known name needs neither them nor `source`.
    pub fn text<'t>(self, spans: &[Span], source: &'t str) -> &'t str {
        let index = self.0 as usize;
        match WELL_KNOWN.get(index) {
            Some(&(text, _)) => text,
            None => spans[index - WELL_KNOWN.len()].source_text(source),
        }
    }
}

/// The table that gives each spelling its number.
pub struct Spellings<'a> {
    table: HashTable<Spelling<'a>>,
    /// Where the names that are not well known first occur.
    pub spans: Vec<Span>,
}

struct Spelling<'a> {
    /// Most names are short, and are compared by this and their length alone.
    head: u64,
    text: &'a [u8],
    name: NameId,
    kind: Kind,
}

impl<'a> Spellings<'a> {
    pub fn new() -> Self {
        let mut table = HashTable::with_capacity(2 * WELL_KNOWN.len());
        for (index, &(text, kind)) in (0..).zip(WELL_KNOWN) {
            let text = text.as_bytes();
            let spelling = Spelling {
                head: head_of(text, text.len()),
                text,
                name: NameId(index),
                kind,
            };
            table.insert_unique(spelling.hash(), spelling, Spelling::hash);
        }
        Spellings {
            table,
            spans: Vec::new(),
        }
    }

    /// The name that is spelled at `start..end`, and its kind of token.
    #[inline]
    pub fn intern(&mut self, source: &'a [u8], start: usize, end: usize) -> (NameId, Kind) {
        let text = &source[start..end];
        let head = head_of(&source[start..], text.len());
        let hash = hash_of(head, text);
        let is_same = |known: &Spelling| {
            known.head == head
                && known.text.len() == text.len()
                && (text.len() <= WORD || known.text == text)
        };
        if let Some(known) = self.table.find(hash, is_same) {
            return (known.name, known.kind);
        }
        let name = NameId(self.table.len() as u32);
        let kind = match text {
            [b'#', ..] => Kind::PrivateName,
            _ => Kind::Name,
        };
        let spelling = Spelling {
            head,
            text,
            name,
            kind,
        };
        self.table.insert_unique(hash, spelling, Spelling::hash);
        self.spans.push(Span::new(start as u32, end as u32));
        (name, kind)
    }

    pub fn is_private(&self, name: NameId, source: &str) -> bool {
        name.text(&self.spans, source).starts_with('#')
    }

    pub fn bytes(&self) -> usize {
        self.table.allocation_size() + self.spans.capacity() * size_of::<Span>()
    }
}

impl Spelling<'_> {
    fn hash(&self) -> u64 {
        hash_of(self.head, self.text)
    }
}

const WORD: usize = size_of::<u64>();

/// The first eight bytes of the name of this `length` that `text` begins with.
#[inline]
fn head_of(text: &[u8], length: usize) -> u64 {
    match text.first_chunk() {
        Some(&bytes) => u64::from_le_bytes(bytes) & u64::MAX >> (8 * WORD.saturating_sub(length)),
        None => text[..length]
            .iter()
            .rfold(0, |head, &byte| head << 8 | u64::from(byte)),
    }
}

#[inline]
fn hash_of(head: u64, text: &[u8]) -> u64 {
    if text.len() <= WORD {
        FxBuildHasher.hash_one(head)
    } else {
        FxBuildHasher.hash_one(text)
    }
}
