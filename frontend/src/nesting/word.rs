//! Sorts words by what they mean for nesting.

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Word {
    /// An identifier, or a keyword that is an operand, such as `this`.
    Name,
    Async,
    /// `let`, `of` or `using`: a name, or a keyword that something must follow.
    Contextual,
    Await,
    Yield,
    /// `new`, `typeof`, `void` or `delete`.
    Prefix,
    /// `in` or `instanceof`.
    Infix,
    /// `var`, `const`, `throw` or `extends`.
    Introducer,
    /// `return`, `break`, `continue` or `debugger`, whose statement ends at a line terminator.
    Jump,
    /// `if`, `for`, `with` or `switch`, which a header in parentheses follows.
    Headed,
    While,
    Do,
    Try,
    Catch,
    /// `else` or `finally`.
    Continuation,
    Case,
    Default,
    /// `function` or `class`.
    Definition,
    Import,
    Export,
    /// TypeScript's `as` or `satisfies`.
    Cast,
    Implements,
    Interface,
}

impl Word {
    #[inline]
    pub fn of(spelling: &[u8]) -> Word {
        match spelling {
            b"async" => Word::Async,
            b"let" | b"of" | b"using" => Word::Contextual,
            b"await" => Word::Await,
            b"yield" => Word::Yield,
            b"new" | b"typeof" | b"void" | b"delete" => Word::Prefix,
            b"in" | b"instanceof" => Word::Infix,
            b"var" | b"const" | b"throw" | b"extends" => Word::Introducer,
            b"return" | b"break" | b"continue" | b"debugger" => Word::Jump,
            b"if" | b"for" | b"with" | b"switch" => Word::Headed,
            b"while" => Word::While,
            b"do" => Word::Do,
            b"try" => Word::Try,
            b"catch" => Word::Catch,
            b"else" | b"finally" => Word::Continuation,
            b"case" => Word::Case,
            b"default" => Word::Default,
            b"function" | b"class" => Word::Definition,
            b"import" => Word::Import,
            b"export" => Word::Export,
            b"as" | b"satisfies" => Word::Cast,
            b"implements" => Word::Implements,
            b"interface" => Word::Interface,
            _ => Word::Name,
        }
    }
}
