//! One way to read a source as tokens, and the weight of what is open at each of them.
//!
//! A token adds weight if oxc may recurse for it, or may make the tree deeper. Weight is taken off
//! only where all that it stands for has certainly ended: at a closing bracket, a comma, or the end
//! of a statement. So a doubt always makes the bound higher. A reading stops only at an error that
//! stops oxc too.

use super::enclosure::{Bracket, Enclosure, Enclosures, Parameters, Shape};
use super::token::{Lexer, Token};
use super::word::Word;

/// The weight of a link in a chain such as `a + b + c` or `a.b(c)`, which oxc reads in a loop.
const LINK: u32 = 1;
/// The weight of an operator or a statement that oxc recurses for.
const LEVEL: u32 = 4;
/// The weight of a pair of brackets, inside which oxc goes through its whole grammar again.
const BRACKETS: u32 = 8;

/// What oxc allocates for a token: the node, and its place in a list that has doubled.
const OPERAND_BYTES: usize = 112;
const TEMPLATE_BYTES: usize = 256;
const BRACKET_BYTES: usize = 96;
const STATEMENT_BYTES: usize = 64;
const OTHER_BYTES: usize = 48;

/// What the previous token lets come next.
#[derive(Clone, Copy, PartialEq, Eq)]
enum After {
    /// A statement begins.
    Boundary,
    /// An operand must follow.
    Operator,
    /// A property's name follows, even if it is spelled like a keyword.
    Dot,
    /// A header in parentheses follows.
    Headed,
    /// The condition of a `do` statement follows.
    DoWhile,
    Operand,
    /// An operand too, but an arrow's parameters may follow.
    Async,
    /// `function` or `class`.
    Definition,
    /// An operand may follow on the same line.
    Jump,
    /// `yield`, which is either a name or like `Jump`.
    Yield,
    /// Either an operand or an operator.
    Doubt,
    /// A `}` that ends either an operand or a statement.
    Brace,
}

/// What has become of a reading after a token.
pub enum Progress<'a> {
    Continued,
    /// The token was a slash that divides in this reading, and begins a RegExp in the other, if
    /// that is possible.
    Parted {
        other: Box<Reading<'a>>,
        is_possible: bool,
    },
    Stopped,
    /// oxc skips a token after `export` and decorators without looking at it, so nothing is known
    /// of the rest.
    Lost,
}

#[derive(Clone)]
pub struct Reading<'a> {
    pub lexer: Lexer<'a>,
    pub enclosure: Enclosure,
    after: After,
    previous: Token,
    /// Whether a statement has just ended. Those around it end too, unless `else` or the like
    /// follows.
    has_statement_ended: bool,
    /// What oxc has allocated so far.
    pub tree_bytes: usize,
    /// How much text oxc has read so far, counting each time.
    pub bytes_read: usize,
}

impl<'a> Reading<'a> {
    pub fn new(lexer: Lexer<'a>) -> Self {
        Reading {
            lexer,
            enclosure: Enclosure {
                reads: 1,
                outer_reads: 1,
                ..Enclosure::default()
            },
            after: After::Boundary,
            previous: Token::Semicolon,
            has_statement_ended: false,
            tree_bytes: 0,
            bytes_read: 0,
        }
    }

    /// Reads one token.
    #[inline]
    pub fn advance(&mut self, enclosures: &mut Enclosures) -> Progress<'a> {
        let start = self.lexer.position;
        let token = match self.lexer.next() {
            Token::Slash => match self.is_slash_a_division() {
                Some(true) => self.lexer.division(),
                Some(false) => self.lexer.regexp(),
                None => return self.part(start, enclosures),
            },
            Token::At if self.previous == Token::Word(Word::Export) => return Progress::Lost,
            Token::Word(_) if self.after == After::Dot => Token::Word(Word::Name),
            token => token,
        };
        if self.take(token, start, enclosures) {
            Progress::Continued
        } else {
            Progress::Stopped
        }
    }

    /// Becomes a bound for `other` too, if the two will take all later tokens alike.
    pub fn absorb(&mut self, other: &Reading) -> bool {
        let state = |it: &Reading| {
            (
                it.lexer.position,
                it.after,
                it.previous,
                it.has_statement_ended,
                it.enclosure.shape,
            )
        };
        if state(self) != state(other) {
            return false;
        }
        self.enclosure.cover(&other.enclosure);
        self.tree_bytes = self.tree_bytes.max(other.tree_bytes);
        self.bytes_read = self.bytes_read.max(other.bytes_read);
        true
    }

    /// `None` if only a parser could tell.
    fn is_slash_a_division(&self) -> Option<bool> {
        match self.after {
            // A type may end with a keyword or with `>`.
            _ if self.enclosure.shape.is_foreign => None,
            After::Yield | After::Doubt | After::Brace => None,
            // In `var a`, `break a` and `import "a"`, no operator can follow the operand.
            After::Operand | After::Async
                if self.lexer.is_on_new_line && self.enclosure.holds_statements() =>
            {
                None
            }
            After::Operand | After::Async => Some(true),
            _ => Some(false),
        }
    }

    /// Reads a slash both ways.
    #[cold]
    fn part(&mut self, start: usize, enclosures: &mut Enclosures) -> Progress<'a> {
        let mut other = self.clone();
        let regexp = other.lexer.regexp();
        let is_possible = other.take(regexp, start, enclosures);
        let division = self.lexer.division();
        self.take(division, start, enclosures);
        Progress::Parted {
            other: Box::new(other),
            is_possible,
        }
    }

    /// Accounts for a token that began at `start`, with the comments before it. Returns whether oxc
    /// can go on.
    #[inline]
    fn take(&mut self, token: Token, start: usize, enclosures: &mut Enclosures) -> bool {
        let reads = self.enclosure.reads as usize;
        self.enclosure.note_parameter_token(token);
        if self.is_semicolon_inserted_before(token) {
            if matches!(
                self.enclosure.shape.bracket,
                Bracket::Square | Bracket::Substitution
            ) {
                return false;
            }
            self.end_statement();
        }
        let follows_statement = std::mem::take(&mut self.has_statement_ended);
        // The semicolon may be that of a `do` statement, which has ended without it.
        let goes_on = matches!(
            token,
            Token::Word(Word::Continuation | Word::Catch) | Token::Semicolon
        );
        if follows_statement && !goes_on && self.enclosure.shape.do_statements == 0 {
            self.enclosure.statements = 0;
        }
        if self.enclosure.shape.is_foreign {
            self.enclosure.expression += LEVEL;
        }
        let node_bytes = self.node_bytes(token);
        let after = self.apply(token, follows_statement, enclosures);
        self.tree_bytes += reads * (node_bytes + self.lexer.extra_bytes);
        self.bytes_read += reads * (self.lexer.position - start);
        let Some(after) = after else { return false };
        self.after = after;
        self.previous = token;
        true
    }

    /// Whether `token` cannot go on with the expression before it, so that a statement ends there.
    #[inline]
    fn is_semicolon_inserted_before(&self, token: Token) -> bool {
        let may_end = match self.after {
            After::Operand | After::Async | After::Jump | After::Yield => self.lexer.is_on_new_line,
            After::Brace => true,
            _ => false,
        };
        may_end
            && self.enclosure.can_end_expression()
            && self.enclosure.shape.bracket != Bracket::Header
            && match token {
                Token::Word(Word::Infix) => false,
                Token::Word(Word::Cast) | Token::Update => self.lexer.is_on_new_line,
                Token::Word(_) | Token::Literal | Token::OpenBrace | Token::Not => true,
                _ => false,
            }
    }

    fn end_statement(&mut self) {
        self.enclosure.end_expression();
        self.enclosure.shape.is_after_comma = false;
        self.has_statement_ended = true;
        self.after = After::Boundary;
    }

    #[inline]
    fn node_bytes(&self, token: Token) -> usize {
        match token {
            Token::Word(_) | Token::Literal if self.after != After::Dot => OPERAND_BYTES,
            Token::Template { .. } => TEMPLATE_BYTES,
            Token::CloseBrace if self.enclosure.shape.bracket == Bracket::Substitution => {
                TEMPLATE_BYTES
            }
            Token::OpenParenthesis | Token::OpenSquare | Token::OpenBrace => BRACKET_BYTES,
            Token::CloseParenthesis | Token::CloseSquare | Token::CloseBrace => 0,
            Token::RightOperator => OPERAND_BYTES,
            Token::Semicolon => STATEMENT_BYTES,
            _ => OTHER_BYTES,
        }
    }

    /// Changes the enclosures for a token. Gives `None` if the token stops oxc.
    #[inline]
    fn apply(
        &mut self,
        token: Token,
        follows_statement: bool,
        enclosures: &mut Enclosures,
    ) -> Option<After> {
        let follows_operand = matches!(self.after, After::Operand | After::Async);
        Some(match token {
            Token::Word(word) => self.word(word, follows_statement),
            Token::Literal => After::Operand,
            Token::Template { is_complete: true } => self.weigh(LINK, After::Operand),
            Token::Template { is_complete: false } => self.open(Bracket::Substitution, enclosures),
            Token::OpenSquare => self.open(Bracket::Square, enclosures),
            Token::OpenParenthesis => self.open_parenthesis(enclosures),
            Token::OpenBrace => self.open_brace(enclosures),
            Token::CloseParenthesis | Token::CloseSquare | Token::CloseBrace => {
                self.close(token, enclosures)?
            }
            Token::Semicolon => self.semicolon()?,
            Token::Comma => {
                if self.enclosure.can_end_expression() {
                    self.enclosure.end_expression();
                    self.enclosure.shape.is_after_comma = true;
                }
                After::Operator
            }
            Token::Colon => self.colon(),
            Token::Question => {
                self.enclosure.shape.questions += 1;
                self.weigh(LEVEL, After::Operator)
            }
            Token::Dot
                if self.previous == Token::LeftOperator && !self.enclosure.shape.is_foreign =>
            {
                return None;
            }
            Token::Dot => self.weigh(LINK, After::Dot),
            Token::Assign => {
                self.forget_definitions();
                self.weigh(LEVEL, After::Operator)
            }
            Token::Less | Token::LeftOperator => {
                self.enclosure.shape.is_foreign |=
                    token == Token::Less && self.enclosure.shape.definitions > 0;
                self.weigh(if follows_operand { LINK } else { LEVEL }, After::Operator)
            }
            Token::Update if follows_operand && !self.lexer.is_on_new_line => {
                self.weigh(LINK, After::Operand)
            }
            Token::Update if matches!(self.after, After::Yield | After::Doubt | After::Brace) => {
                self.weigh(LEVEL, After::Doubt)
            }
            Token::Update | Token::Not | Token::Spread | Token::RightOperator | Token::Slash => {
                self.weigh(LEVEL, After::Operator)
            }
            Token::At => {
                self.enclosure.shape.is_foreign = true;
                self.weigh(LEVEL, After::Operator)
            }
            Token::End => return None,
        })
    }

    fn weigh(&mut self, weight: u32, after: After) -> After {
        self.enclosure.expression += weight;
        after
    }

    fn begin_statement(&mut self, after: After) -> After {
        // After a comma, the keyword is a property's name.
        if self.previous != Token::Comma {
            self.enclosure.statements += LEVEL;
        }
        after
    }

    #[inline]
    fn word(&mut self, word: Word, follows_statement: bool) -> After {
        if self.may_be_foreign(word) {
            self.enclosure.shape.is_foreign = true;
        }
        let shape = &mut self.enclosure.shape;
        match word {
            Word::Name | Word::Cast | Word::Implements | Word::Interface => After::Operand,
            Word::Async => After::Async,
            Word::Contextual => After::Doubt,
            Word::Await if self.after == After::Headed => After::Headed,
            Word::Await => self.weigh(LEVEL, After::Doubt),
            Word::Yield => self.weigh(LEVEL, After::Yield),
            Word::Prefix => self.weigh(LEVEL, After::Operator),
            Word::Infix => self.weigh(LINK, After::Operator),
            Word::Introducer | Word::Import | Word::Export => After::Operator,
            Word::Jump => After::Jump,
            Word::While if follows_statement && shape.do_statements > 0 => {
                shape.do_statements -= 1;
                After::DoWhile
            }
            Word::Headed | Word::While => self.begin_statement(After::Headed),
            Word::Do => {
                shape.do_statements += 1;
                self.begin_statement(After::Boundary)
            }
            Word::Try | Word::Continuation => After::Boundary,
            Word::Catch => After::Headed,
            Word::Case | Word::Default => {
                if !shape.is_foreign {
                    self.enclosure.statements = 0;
                    self.enclosure.end_expression();
                }
                After::Operator
            }
            Word::Definition => {
                if shape.definitions == 0 {
                    shape.is_declaration = self.after == After::Boundary;
                }
                shape.definitions += 1;
                self.weigh(LEVEL, After::Definition)
            }
        }
    }

    /// Whether `word` may take oxc into a grammar that the other rules here do not hold for.
    #[inline]
    fn may_be_foreign(&self, word: Word) -> bool {
        match word {
            Word::Cast => self.may_be_cast(),
            Word::Implements => self.enclosure.shape.definitions > 0,
            Word::Interface => self.previous == Token::Word(Word::Default),
            // A module's declaration as the body of a statement is an error, after which oxc goes
            // on.
            Word::Export => self.enclosure.statements > 0 && self.previous != Token::Comma,
            Word::Import if self.enclosure.statements > 0 => {
                let mut ahead = self.lexer;
                !matches!(
                    ahead.next(),
                    Token::OpenParenthesis | Token::Dot | Token::Colon
                )
            }
            _ => false,
        }
    }

    /// Whether a type that is more than one word may follow the `as` or `satisfies` that has just
    /// been read.
    #[cold]
    fn may_be_cast(&self) -> bool {
        if !matches!(
            self.after,
            After::Operand | After::Async | After::Yield | After::Doubt | After::Brace
        ) {
            return false;
        }
        let mut ahead = self.lexer;
        match ahead.next() {
            Token::Assign | Token::Comma | Token::Semicolon => false,
            Token::Word(_) | Token::Literal => {
                !matches!(ahead.next(), Token::Comma | Token::CloseBrace)
            }
            _ => true,
        }
    }

    fn semicolon(&mut self) -> Option<After> {
        if !self.enclosure.holds_statements() && self.enclosure.shape.bracket != Bracket::Header {
            return None;
        }
        self.forget_definitions();
        self.enclosure.shape.is_foreign = self.enclosure.shape.is_inside_foreign;
        self.end_statement();
        Some(if self.enclosure.holds_statements() {
            After::Boundary
        } else {
            After::Operator
        })
    }

    fn colon(&mut self) -> After {
        self.forget_definitions();
        let shape = &mut self.enclosure.shape;
        if shape.questions > 0 {
            shape.questions -= 1;
        } else if std::mem::take(&mut shape.is_after_comma) {
            self.enclosure.expression += LEVEL;
        } else {
            self.enclosure.statements += LEVEL;
        }
        After::Operator
    }

    /// A `function` or `class` that has had no body by now was the name of a property.
    fn forget_definitions(&mut self) {
        self.enclosure.shape.definitions = 0;
        self.enclosure.shape.is_declaration = false;
    }

    fn open_parenthesis(&mut self, enclosures: &mut Enclosures) -> After {
        let is_foreign = self.enclosure.shape.is_foreign;
        let may_be_parameters = match self.after {
            After::Headed => return self.open(Bracket::Header, enclosures),
            After::DoWhile => return self.open(Bracket::DoCondition, enclosures),
            After::Operand => self.lexer.is_on_new_line || is_foreign,
            After::Definition | After::Dot => is_foreign,
            _ => true,
        };
        let after = self.open(Bracket::Parenthesis, enclosures);
        if may_be_parameters {
            self.enclosure.shape.parameters = Parameters::AtStart;
            // oxc remembers where it has found no arrow, but not where it has found no function
            // type.
            let reads = self.enclosure.reads;
            self.enclosure.reads = reads.saturating_add(if is_foreign { reads } else { 1 });
        }
        after
    }

    fn open_brace(&mut self, enclosures: &mut Enclosures) -> After {
        let shape = &mut self.enclosure.shape;
        let is_block = match self.after {
            // No object literal, pattern or class body begins with a brace.
            _ if self.previous == Token::OpenBrace => true,
            After::Operator | After::Dot | After::Jump => false,
            _ if shape.definitions > 0 => {
                shape.definitions -= 1;
                shape.definitions == 0 && std::mem::take(&mut shape.is_declaration)
            }
            After::Yield | After::Doubt => false,
            _ => true,
        };
        let bracket = if is_block && !shape.is_foreign {
            Bracket::Block
        } else {
            Bracket::Brace
        };
        self.open(bracket, enclosures)
    }

    #[inline]
    fn open(&mut self, bracket: Bracket, enclosures: &mut Enclosures) -> After {
        let outer = self.enclosure;
        let shape = Shape {
            bracket,
            parent: enclosures.push(outer),
            brackets_around: outer.shape.brackets_around + 1,
            is_foreign: outer.shape.is_foreign,
            is_inside_foreign: outer.shape.is_foreign,
            ..Shape::default()
        };
        let outside = outer.weight() + BRACKETS;
        self.enclosure = Enclosure {
            shape,
            outside,
            reads: outer.reads,
            outer_reads: outer.reads,
            ..Enclosure::default()
        };
        if bracket == Bracket::Block {
            After::Boundary
        } else {
            After::Operator
        }
    }

    #[inline]
    fn close(&mut self, token: Token, enclosures: &mut Enclosures) -> Option<After> {
        let bracket = self.enclosure.shape.bracket;
        let closer = match bracket {
            Bracket::None => return None,
            Bracket::Block | Bracket::Brace | Bracket::Substitution => Token::CloseBrace,
            Bracket::Parenthesis | Bracket::Header | Bracket::DoCondition => {
                Token::CloseParenthesis
            }
            Bracket::Square => Token::CloseSquare,
        };
        if token != closer {
            return None;
        }
        if bracket == Bracket::Substitution {
            let Token::Template { is_complete } = self.lexer.template() else {
                return None;
            };
            if !is_complete {
                self.enclosure.end_expression();
                return Some(After::Operator);
            }
        }
        self.enclosure = enclosures.pop(self.enclosure.shape.parent);
        Some(match bracket {
            Bracket::Block | Bracket::DoCondition if !self.enclosure.shape.is_foreign => {
                self.end_statement();
                After::Boundary
            }
            Bracket::Header => After::Boundary,
            Bracket::Brace => self.weigh(LINK, After::Brace),
            _ => self.weigh(LINK, After::Operand),
        })
    }
}
