//! Tokens, told apart as far as the grammar needs.

use super::spellings::NameId;

#[derive(Clone, Copy)]
pub struct Token {
    pub kind: Kind,
    pub is_on_new_line: bool,
    /// It has an octal number or escape, or it is a part of a template with a malformed escape.
    pub is_irregular: bool,
    /// That of a word or a private name.
    pub name: NameId,
    pub start: u32,
}

/// The words come first, up to `Reserved`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Name,
    /// A name that strict code reserves, such as `static`.
    SloppyName,
    Async,
    Await,
    Break,
    Case,
    Catch,
    Class,
    Const,
    /// `null`, `true` or `false`.
    Constant,
    Continue,
    Debugger,
    Default,
    Delete,
    Do,
    Else,
    Export,
    Extends,
    Finally,
    For,
    Function,
    If,
    Import,
    In,
    Instanceof,
    Let,
    New,
    Return,
    Super,
    Switch,
    This,
    Throw,
    Try,
    /// `typeof` or `void`.
    UnaryWord,
    Var,
    While,
    With,
    Yield,
    /// `enum`.
    Reserved,

    PrivateName,
    Number,
    String,
    /// A template, or its last part.
    TemplateEnd,
    /// A part of a template up to a `${`.
    TemplatePart,
    OpenParenthesis,
    CloseParenthesis,
    OpenSquare,
    CloseSquare,
    OpenBrace,
    CloseBrace,
    Semicolon,
    Comma,
    Colon,
    Question,
    Dot,
    QuestionDot,
    Spread,
    Arrow,
    Assign,
    CompoundAssign,
    /// `/=`, which may begin a RegExp.
    SlashAssign,
    Slash,
    Star,
    Power,
    Percent,
    /// `+` or `-`.
    Sign,
    /// `&&` or `||`.
    Logical,
    Coalesce,
    /// Any other operator that stands only between two operands.
    Binary,
    /// `++` or `--`.
    Update,
    /// `!` or `~`.
    Not,
    End,
    /// Something that the lexer declines. No rule takes it.
    Unknown,
}

impl Kind {
    pub fn is_word(self) -> bool {
        self <= Kind::Reserved
    }

    /// Whether it may name a variable, at least in sloppy code.
    pub fn is_identifier(self) -> bool {
        self <= Kind::Async
    }
}
