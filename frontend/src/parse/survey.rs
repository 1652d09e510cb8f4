//! The first walk over oxc's tree. It refuses what is not JavaScript, and measures what the later
//! walks will need.

use oxc_ast::AstKind;
use oxc_ast::ast::*;
use oxc_ast_visit::{Visit, walk};
use oxc_semantic::Stats;
use oxc_span::{GetSpan, Span};
use oxc_syntax::scope::{ScopeFlags, ScopeId};
use rustc_hash::FxHashSet;

use super::SyntaxError;
use super::extensions::{self, FalseSpaces};
use crate::budget::Budget;
use crate::recurse;
use crate::source::Source;

/// The stack that a later walk needs for one level of the tree.
pub const STACK_PER_LEVEL: usize = 1 << 10;
/// What oxc's checks, or after them the resolver, keep for each thing.
const BYTES_PER_SCOPE: usize = 256;
const BYTES_PER_BINDING: usize = 192;
const BYTES_PER_REFERENCE: usize = 64;
/// oxc notes a `var` in each block that it is hoisted out of.
const BYTES_PER_HOISTING: usize = 48;
/// Some checks climb from a node toward the root, which is quadratic in a deep tree. These bound
/// their steps in all.
const FREE_STEPS: usize = 1 << 27;
const STEPS_PER_SOURCE_BYTE: usize = 128;
/// Looking for a name in one scope takes as long as so many steps.
const STEPS_PER_SCOPE: usize = 8;

/// What is known of a tree.
#[derive(Default)]
pub struct Survey {
    pub counts: Stats,
    /// Whether oxc has found an escaped lone surrogate.
    pub has_lone_surrogates: bool,
    depth: usize,
    hoistings: usize,
}

impl Survey {
    pub fn of(program: &Program, source: &Source, budget: &Budget) -> Result<Survey, SyntaxError> {
        let mut surveyor = Surveyor {
            survey: Survey::default(),
            source,
            budget,
            is_module: program.source_type.is_module(),
            false_spaces: FalseSpaces::find(&source.text),
            checked_patterns: FxHashSet::default(),
            depth: 0,
            blocks: Vec::new(),
            steps_left: FREE_STEPS + source.text.len() * STEPS_PER_SOURCE_BYTE,
            error: None,
        };
        surveyor.visit_program(program);
        if let Some(error) = surveyor.error {
            return Err(error);
        }
        for comment in &program.comments {
            surveyor.false_spaces.allow(comment.span);
        }
        surveyor.false_spaces.check()?;
        Ok(surveyor.survey)
    }

    pub fn stack_bytes(&self) -> usize {
        self.depth * STACK_PER_LEVEL
    }

    /// The memory for finding out what each name means.
    pub fn scope_bytes(&self) -> usize {
        let scopes = self.counts.scopes as usize * BYTES_PER_SCOPE;
        let bindings =
            self.counts.symbols as usize * BYTES_PER_BINDING + self.hoistings * BYTES_PER_HOISTING;
        scopes + bindings + self.counts.references as usize * BYTES_PER_REFERENCE
    }
}

struct Surveyor<'a> {
    survey: Survey,
    source: &'a Source,
    budget: &'a Budget,
    is_module: bool,
    false_spaces: FalseSpaces<'a>,
    checked_patterns: FxHashSet<&'a str>,
    depth: usize,
    /// For each open scope, how many blocks lie between it and its function.
    blocks: Vec<usize>,
    steps_left: usize,
    /// The first one.
    error: Option<SyntaxError>,
}

impl Surveyor<'_> {
    fn check(&mut self, node: AstKind) -> Result<(), SyntaxError> {
        match node {
            AstKind::IdentifierReference(it) => {
                self.survey.counts.references += 1;
                self.look_up(&it.name, it.span)
            }
            AstKind::BindingIdentifier(it) => {
                self.survey.counts.symbols += 1;
                self.survey.hoistings += self.blocks.last().copied().unwrap_or(0);
                self.look_up(&it.name, it.span)
            }
            AstKind::ThisExpression(_) | AstKind::PrivateIdentifier(_) => {
                self.survey.counts.references += 1;
                self.look_up("", node.span())
            }
            AstKind::AwaitExpression(_)
            | AstKind::YieldExpression(_)
            | AstKind::BreakStatement(_)
            | AstKind::ContinueStatement(_)
            | AstKind::LabelIdentifier(_)
            | AstKind::Super(_) => self.climb(self.depth, node.span()),
            AstKind::StringLiteral(StringLiteral {
                span,
                lone_surrogates,
                ..
            })
            | AstKind::TemplateElement(TemplateElement {
                span,
                lone_surrogates,
                ..
            }) => {
                self.survey.has_lone_surrogates |= lone_surrogates;
                self.false_spaces.allow(*span);
                Ok(())
            }
            AstKind::Hashbang(it) => {
                self.false_spaces.allow(it.span);
                Ok(())
            }
            AstKind::RegExpLiteral(it) => {
                self.false_spaces.allow(it.span);
                self.regexp(it)
            }
            _ => extensions::check(node, &self.source.text, self.is_module),
        }
    }

    fn look_up(&mut self, name: &str, span: Span) -> Result<(), SyntaxError> {
        let depends_on_place = matches!(name, "arguments" | "await" | "eval" | "let" | "yield");
        self.climb(
            self.blocks.len() * STEPS_PER_SCOPE + if depends_on_place { self.depth } else { 0 },
            span,
        )
    }

    fn climb(&mut self, steps: usize, span: Span) -> Result<(), SyntaxError> {
        self.steps_left = self
            .steps_left
            .checked_sub(steps)
            .ok_or_else(|| SyntaxError::too_deep(span))?;
        Ok(())
    }

    fn regexp(&mut self, literal: &RegExpLiteral) -> Result<(), SyntaxError> {
        let Some(check_regexp) = self.budget.options.check_regexp else {
            return Ok(());
        };
        let spelling = literal.span.source_text(&self.source.text);
        // Two patterns that differ only in a lone surrogate have the same spelling.
        if !self.checked_patterns.insert(spelling) && !self.source.has_lone_surrogates() {
            return Ok(());
        }
        self.budget.spend(0)?;
        let pattern = self.source.units(pattern_range(literal));
        let flags = literal.regex.flags.to_inline_string();
        check_regexp(&pattern, flags.as_str())
            .map_err(|message| SyntaxError::new(message, literal.span))
    }
}

/// Where the text between the slashes is.
pub fn pattern_range(literal: &RegExpLiteral) -> std::ops::Range<u32> {
    let start = literal.span.start + 1;
    start..start + literal.regex.pattern.text.len() as u32
}

impl<'a> Visit<'a> for Surveyor<'_> {
    fn enter_node(&mut self, node: AstKind<'a>) {
        self.depth += 1;
        self.survey.depth = self.survey.depth.max(self.depth);
        self.survey.counts.nodes += 1;
        if self.error.is_none() {
            self.error = self.check(node).err();
        }
    }

    fn leave_node(&mut self, _: AstKind<'a>) {
        self.depth -= 1;
    }

    fn enter_scope(&mut self, flags: ScopeFlags, _: &std::cell::Cell<Option<ScopeId>>) {
        self.survey.counts.scopes += 1;
        let around = self.blocks.last().copied().unwrap_or(0);
        self.blocks
            .push(if flags.is_var() { 0 } else { around + 1 });
    }

    fn leave_scope(&mut self) {
        self.blocks.pop();
    }

    // oxc makes a chain such as `a + b + c` in a loop, so only here may a walk need more stack than
    // the parser did.
    fn visit_expression(&mut self, it: &Expression<'a>) {
        recurse(|| walk::walk_expression(self, it));
    }
}
