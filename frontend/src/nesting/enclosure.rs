//! What is open between one pair of brackets, and the stack of those pairs.

use super::token::Token;
use super::word::Word;

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Bracket {
    /// The whole source.
    #[default]
    None,
    /// Braces that no operator can follow: those of a block, a method or a declaration.
    Block,
    /// Other braces, which may be part of an expression.
    Brace,
    Parenthesis,
    /// The parentheses after `if`, `for` and the like.
    Header,
    /// The parentheses that end a `do` statement.
    DoCondition,
    Square,
    Substitution,
}

#[derive(Clone, Copy, Default)]
pub struct Enclosure {
    pub shape: Shape,
    /// The weight of all that is open outside these brackets, and of the brackets themselves.
    pub outside: u32,
    /// The weight of the statements that are open inside them, such as an `if` whose body has not
    /// ended.
    pub statements: u32,
    /// The weight of the expression that is open inside them.
    pub expression: u32,
    /// How often oxc reads the text inside them, and how often it does once that cannot be
    /// parameters any more.
    pub reads: u32,
    pub outer_reads: u32,
}

/// The part of an enclosure that decides how later tokens are taken.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Shape {
    pub bracket: Bracket,
    /// Where in [`Enclosures`] the enclosure around this one is.
    pub parent: u32,
    pub brackets_around: u32,
    /// How many `?` await their `:`.
    pub questions: u32,
    /// How many `do` await their `while`.
    pub do_statements: u32,
    /// How many `function` and `class` await their bodies.
    pub definitions: u32,
    /// Whether the outermost of those is a declaration.
    pub is_declaration: bool,
    /// Whether the next `:` follows a comma, and so belongs to a property and not to a label.
    pub is_after_comma: bool,
    /// Whether oxc may be reading TypeScript or a decorator, which lasts until a semicolon.
    pub is_foreign: bool,
    /// Whether that was so when the brackets opened, in which case it lasts until they close.
    pub is_inside_foreign: bool,
    pub parameters: Parameters,
}

/// How far the text in parentheses still looks like an arrow's parameters. oxc tries to read it as
/// that first.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Parameters {
    #[default]
    RuledOut,
    AtStart,
    AfterName,
    /// In a pattern or a default value.
    Inside,
}

impl Enclosure {
    pub fn weight(&self) -> u32 {
        self.outside + self.statements + self.expression
    }

    pub fn holds_statements(&self) -> bool {
        matches!(
            self.shape.bracket,
            Bracket::None | Bracket::Block | Bracket::Brace
        )
    }

    /// Whether a comma or a line terminator can be trusted to end the expression.
    pub fn can_end_expression(&self) -> bool {
        self.shape.definitions == 0 && !self.shape.is_foreign
    }

    pub fn end_expression(&mut self) {
        self.expression = 0;
        self.shape.questions = 0;
    }

    /// Follows the list of parameters that this may be.
    #[inline]
    pub fn note_parameter_token(&mut self, token: Token) {
        use {Parameters::*, Token::*};
        self.shape.parameters = match (self.shape.parameters, token) {
            (RuledOut, _) => return,
            (_, Comma) if self.can_end_expression() => AtStart,
            (Inside, _) | (_, OpenSquare | OpenBrace | Spread | At) => Inside,
            (AtStart, Word(word))
                if word != self::Word::Definition && word != self::Word::Prefix =>
            {
                AfterName
            }
            // The first of two words may be one of TypeScript's modifiers.
            (AfterName, Assign | Word(_)) => Inside,
            _ => {
                self.reads = self.outer_reads;
                RuledOut
            }
        };
    }

    /// Makes this enclosure at least as heavy as another one of the same shape.
    pub fn cover(&mut self, other: &Enclosure) {
        self.outside = self.outside.max(other.outside);
        self.statements = self.statements.max(other.statements);
        self.expression = self.expression.max(other.expression);
        self.reads = self.reads.max(other.reads);
        self.outer_reads = self.outer_reads.max(other.outer_reads);
    }
}

/// The enclosures around the innermost one of each reading. Readings share those that were open
/// when they parted.
#[derive(Default)]
pub struct Enclosures {
    enclosures: Vec<Enclosure>,
    /// So many may belong to more than one reading. It is `None` while there is only one.
    shared: Option<usize>,
}

impl Enclosures {
    pub fn len(&self) -> usize {
        self.enclosures.len()
    }

    pub fn push(&mut self, enclosure: Enclosure) -> u32 {
        self.enclosures.push(enclosure);
        self.enclosures.len() as u32 - 1
    }

    /// Gives an enclosure back to the reading that returns to it.
    pub fn pop(&mut self, index: u32) -> Enclosure {
        let index = index as usize;
        let enclosure = self.enclosures[index];
        if self
            .shared
            .is_none_or(|shared| index >= shared && index + 1 == self.enclosures.len())
        {
            self.enclosures.truncate(index);
        }
        enclosure
    }

    pub fn share(&mut self) {
        self.shared = Some(self.enclosures.len());
    }

    pub fn stop_sharing(&mut self) {
        self.shared = None;
    }
}
