//! The state of the preparser, its limits, and the small steps that all its rules take.

use rustc_hash::FxHashSet;

use super::lexer::Lexer;
use super::names::{Binding, Names};
use super::outline::{Body, FreeName, Outline};
use super::spellings::NameId;
use super::token::Kind;
use crate::budget::Budget;
use crate::parse::Goal;
use crate::source::Source;

/// A level has two scopes at most. So this is below the limits of the resolver and of `nesting`,
/// and a late lowering never meets those.
const MAX_DEPTH: u16 = 896;
/// The same for the links of one chain, such as `a + b + c` or `a.b(c)`.
pub const MAX_LINKS: u32 = 10_000;
/// The stack is checked once in so many levels.
const LEVELS_PER_STACK_CHECK: u16 = 16;
/// The budget is asked once in so much text.
const POLLING_STEP: usize = 16 << 10;
/// For [`Names`].
const STEPS_PER_SOURCE_BYTE: usize = 4;
const FREE_STEPS: usize = 4096;

/// The source has an error, or something that the preparser leaves to oxc.
pub struct Declined;

pub type Read<T = ()> = Result<T, Declined>;

#[inline]
pub fn require(condition: bool) -> Read {
    if condition { Ok(()) } else { Err(Declined) }
}

/// What the code at the current place may do.
#[derive(Clone, Copy, Default)]
pub struct Context {
    pub is_strict: bool,
    pub can_await: bool,
    pub can_yield: bool,
    pub can_return: bool,
    pub can_break: bool,
    pub can_continue: bool,
    pub has_new_target: bool,
    pub has_super_property: bool,
    pub has_super_call: bool,
    /// The labels before this one are outside the function.
    pub first_label: u16,
}

/// Where the latest token of each sort ended. A rule that learns late what it has read looks here.
#[derive(Default)]
pub struct Latest {
    /// What strict code may not have.
    pub sloppy: u32,
    pub suspension: u32,
    pub private_use: u32,
    /// What keeps all the functions around it from being deferred.
    pub obstacle: u32,
}

pub struct Preparser<'a> {
    pub source: &'a Source,
    pub budget: &'a Budget,
    pub is_module: bool,
    pub lexer: Lexer<'a>,
    pub names: Names,
    pub context: Context,
    pub latest: Latest,
    /// Each with whether it labels a loop.
    pub labels: Vec<(NameId, bool)>,
    /// The names in the literals and parentheses that may yet turn out to be patterns.
    pub targets: Vec<NameId>,
    pub checked_patterns: FxHashSet<&'a str>,
    pub bodies: Vec<Body>,
    pub free_names: Vec<FreeName>,
    /// How many tokens have been read outside deferred bodies.
    pub token_count: u32,
    pub depth: u16,
    /// The greatest depth so far outside deferred bodies.
    pub peak_depth: u16,
    /// How often oxc may read the current token.
    pub reads: u16,
    pub peak_reads: u16,
    next_poll: usize,
    /// What the budget has been told of.
    spent: usize,
}

impl<'a> Preparser<'a> {
    pub fn new(source: &'a Source, goal: Goal, budget: &'a Budget) -> Self {
        let is_module = goal == Goal::Module;
        Preparser {
            source,
            budget,
            is_module,
            lexer: Lexer::new(&source.text),
            names: Names::new(FREE_STEPS + source.text.len() * STEPS_PER_SOURCE_BYTE),
            context: Context {
                is_strict: is_module || goal == Goal::DirectEval { is_strict: true },
                can_await: is_module,
                ..Context::default()
            },
            latest: Latest::default(),
            labels: Vec::new(),
            targets: Vec::new(),
            checked_patterns: FxHashSet::default(),
            bodies: Vec::new(),
            free_names: Vec::new(),
            token_count: 0,
            depth: 0,
            peak_depth: 0,
            reads: 1,
            peak_reads: 1,
            next_poll: POLLING_STEP,
            spent: 0,
        }
    }

    pub fn run(mut self) -> Read<Outline> {
        let result = self.program();
        self.budget.refund(self.spent);
        result?;
        Ok(Outline {
            is_module: self.is_module,
            allows_natives: self.budget.options.allow_natives,
            depth: self.peak_depth,
            reads: self.peak_reads,
            bodies: self.bodies.into(),
            free_names: self.free_names.into(),
            spellings: self.lexer.spellings.spans.into(),
        })
    }

    fn program(&mut self) -> Read {
        self.advance();
        if self.is_module {
            self.module_items()?;
        } else {
            self.directives(0)?;
            self.top_statements(Kind::End)?;
        }
        let spellings = &self.lexer.spellings;
        let is_private = |name| spellings.is_private(name, &self.source.text);
        require(!self.names.used().any(is_private))
    }

    #[inline]
    pub fn kind(&self) -> Kind {
        self.lexer.token.kind
    }

    /// That of the current token, if it is a word or a private name.
    #[inline]
    pub fn name(&self) -> NameId {
        self.lexer.token.name
    }

    #[inline]
    pub fn start(&self) -> u32 {
        self.lexer.token.start
    }

    #[inline]
    pub fn end(&self) -> u32 {
        self.lexer.position as u32
    }

    #[inline]
    pub fn is_on_new_line(&self) -> bool {
        self.lexer.token.is_on_new_line
    }

    #[inline]
    pub fn advance(&mut self) {
        self.token_count += 1;
        self.lexer.next();
        if self.lexer.position >= self.next_poll {
            self.poll();
        }
    }

    /// Tells the budget what memory is in use. If it refuses, every token is unknown from here on.
    #[cold]
    fn poll(&mut self) {
        let bytes = self.names.bytes()
            + self.lexer.spellings.bytes()
            + self.targets.capacity() * size_of::<NameId>()
            + self.checked_patterns.capacity() * size_of::<&str>()
            + self.bodies.capacity() * size_of::<Body>()
            + self.free_names.capacity() * size_of::<FreeName>();
        let more = bytes.saturating_sub(self.spent);
        self.spent += more;
        if self.budget.try_spend(more) {
            self.next_poll = self.lexer.position + POLLING_STEP;
        } else {
            self.lexer.token.kind = Kind::Unknown;
            self.lexer.token.name = NameId::NONE;
        }
    }

    #[inline]
    pub fn eat(&mut self, kind: Kind) -> bool {
        let is_here = self.kind() == kind;
        if is_here {
            self.advance();
        }
        is_here
    }

    /// Skips a word such as `of`, if it is here.
    pub fn eat_word(&mut self, word: NameId) -> bool {
        let is_here = self.name() == word;
        if is_here {
            self.advance();
        }
        is_here
    }

    #[inline]
    pub fn expect(&mut self, kind: Kind) -> Read {
        require(self.eat(kind))
    }

    /// Whether a statement may end before the current token.
    #[inline]
    pub fn is_at_end_of_statement(&self) -> bool {
        matches!(self.kind(), Kind::Semicolon | Kind::CloseBrace | Kind::End)
            || self.is_on_new_line()
    }

    #[inline]
    pub fn semicolon(&mut self) -> Read {
        require(self.eat(Kind::Semicolon) || self.is_at_end_of_statement())
    }

    /// Reads items with commas between them, and perhaps after the last, up to and with `closer`.
    #[inline]
    pub fn list(&mut self, closer: Kind, mut item: impl FnMut(&mut Self) -> Read) -> Read {
        while !self.eat(closer) {
            item(self)?;
            require(self.eat(Kind::Comma) || self.kind() == closer)?;
        }
        Ok(())
    }

    /// Reads one level of a recursion.
    #[inline]
    pub fn nested<T>(&mut self, mut read: impl FnMut(&mut Self) -> Read<T>) -> Read<T> {
        self.depth += 1;
        self.peak_depth = self.peak_depth.max(self.depth);
        let result = if self.depth.is_multiple_of(LEVELS_PER_STACK_CHECK) {
            self.with_checked_stack(&mut read)
        } else {
            read(self)
        };
        self.depth -= 1;
        result
    }

    #[inline(never)]
    fn with_checked_stack<T>(&mut self, read: &mut dyn FnMut(&mut Self) -> Read<T>) -> Read<T> {
        require(self.depth < MAX_DEPTH)?;
        crate::recurse(|| read(self))
    }

    /// Takes the current token, which only sloppy code may have.
    #[cold]
    pub fn note_sloppy(&mut self) -> Read {
        self.latest.sloppy = self.end();
        require(!self.context.is_strict)
    }

    /// Keeps every function around the current token from being deferred.
    pub fn note_obstacle(&mut self) {
        self.latest.obstacle = self.end();
    }

    /// Reads a number or a string.
    #[inline]
    pub fn literal(&mut self) -> Read {
        if self.lexer.token.is_irregular {
            self.note_sloppy()?;
        }
        self.advance();
        Ok(())
    }

    /// Reads the name of a variable or a label.
    #[inline]
    pub fn identifier(&mut self) -> Read<NameId> {
        match self.kind() {
            Kind::Name | Kind::Async => {}
            Kind::SloppyName => self.note_sloppy()?,
            _ => return Err(Declined),
        }
        let name = self.name();
        self.advance();
        Ok(name)
    }

    pub fn declare(&mut self, name: NameId, binding: Binding) -> Read {
        require(name.is_assignable())?;
        self.names.declare(name, binding)
    }

    #[inline]
    pub fn note_write(&mut self, name: NameId) -> Read {
        self.names.note_use(name, true);
        require(name.is_assignable())
    }
}
