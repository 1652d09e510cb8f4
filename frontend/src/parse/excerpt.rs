//! Parses a part of a source that the preparser has accepted, without the deferred bodies in it.
//!
//! oxc gets a copy of the text in which each such body is `{}`. One walk over its tree then moves
//! every span back to its place in the source, so that no later phase has to know of the copy.

use std::borrow::Cow;

use oxc_allocator::Allocator;
use oxc_ast::AstType;
use oxc_ast::ast::{Expression, Program, StringLiteral, TemplateElement};
use oxc_ast_visit::{VisitMut, walk_mut};
use oxc_span::Span;

use super::survey::STACK_PER_LEVEL;
use super::{Goal, Parsed, SyntaxError, first_error, parser, surrogates};
use crate::budget::Budget;
use crate::nesting::parser_needs;
use crate::preparse::{BodyId, Outline};
use crate::source::Source;
use crate::tree::Flavor;

/// The stack that oxc needs for one of the preparser's levels.
const PARSER_STACK_PER_LEVEL: usize = 6 << 10;
/// The most that oxc allocates for one byte each time that it reads it.
const MAX_TREE_BYTES_PER_BYTE: usize = 256;

pub(crate) struct Excerpt<'a> {
    source: &'a Source,
    outline: &'a Outline,
    text: Cow<'a, str>,
    /// The stretches of `text` that were copied in one piece, in order.
    pieces: Vec<Piece>,
    depth: u16,
}

#[derive(Clone, Copy)]
struct Piece {
    start: u32,
    start_in_source: u32,
}

impl<'a> Excerpt<'a> {
    /// The code outside all deferred bodies.
    pub fn of_top_level(source: &'a Source, outline: &'a Outline) -> Self {
        let mut excerpt = Excerpt::new(source, outline, outline.depth);
        excerpt.copy(Span::sized(0, source.text.len() as u32));
        excerpt
    }

    /// A declaration with the parameters and the statements of a deferred function. It does for a
    /// method or an arrow too, since oxc's parser does not ask what `this` or `super` means.
    pub fn of_function(
        source: &'a Source,
        outline: &'a Outline,
        id: BodyId,
        flavor: Flavor,
    ) -> Self {
        let body = outline.body(id);
        let mut excerpt = Excerpt::new(source, outline, body.depth);
        excerpt.text += match flavor {
            Flavor::Plain => "function f",
            Flavor::Generator => "function* f",
            Flavor::Async => "async function f",
            Flavor::AsyncGenerator => "async function* f",
        };
        if body.parameters.source_text(&source.text).starts_with('(') {
            excerpt.copy(body.parameters);
        } else {
            excerpt.text += "(";
            excerpt.copy(body.parameters);
            excerpt.text += ")";
        }
        excerpt.text += "{";
        excerpt.copy(body.span.shrink_left(1));
        excerpt
    }

    fn new(source: &'a Source, outline: &'a Outline, depth: u16) -> Self {
        let first = Piece {
            start: 0,
            start_in_source: 0,
        };
        Excerpt {
            source,
            outline,
            text: Cow::default(),
            pieces: vec![first],
            depth,
        }
    }

    /// Appends the text at `span`, with only the braces of each deferred body.
    fn copy(&mut self, span: Span) {
        let mut start = span.start;
        for body in self.outline.deferred_in(span.start..span.end) {
            self.add_piece(Span::new(start, body.start + 1));
            start = body.end - 1;
        }
        self.add_piece(Span::new(start, span.end));
    }

    fn add_piece(&mut self, span: Span) {
        self.pieces.push(Piece {
            start: self.text.len() as u32,
            start_in_source: span.start,
        });
        // The first piece is only borrowed, so a source without deferred bodies is not copied.
        self.text += span.source_text(&self.source.text);
    }

    /// Takes the memory for the syntax, and for resolving its names, from `budget`.
    pub fn parse(
        &'a self,
        allocator: &'a Allocator,
        goal: Goal,
        budget: &Budget,
    ) -> Result<Parsed<'a>, SyntaxError> {
        if let Cow::Owned(copy) = &self.text {
            budget.spend(copy.len() + size_of_val(&*self.pieces))?;
        }
        self.check_room_for_tree(budget)?;
        let parser_stack = usize::from(self.depth) * PARSER_STACK_PER_LEVEL;
        let (program, relocation) = budget.with_stack(parser_stack, || {
            let allows_natives = self.outline.allows_natives;
            let parsed = parser(allocator, &self.text, goal.source_type(), allows_natives).parse();
            first_error(&parsed.diagnostics, goal)?;
            let program: &'a mut Program<'a> = allocator.alloc(parsed.program);
            let mut relocation = Relocation::new(&self.pieces);
            relocation.visit_program(program);
            Ok((program, relocation))
        })?;
        // The resolver's tables take less than the tree.
        budget.spend(2 * allocator.used_bytes())?;
        let stack_bytes = relocation.max_depth * STACK_PER_LEVEL;
        if relocation.has_lone_surrogates || self.source.has_lone_surrogates() {
            budget.with_stack(stack_bytes, || {
                surrogates::repair(allocator, program, self.source);
                Ok(())
            })?;
        }
        Ok(Parsed {
            program,
            stack_bytes,
        })
    }

    /// oxc cannot be stopped. The tokens are scanned for a close bound only if a rough one fails.
    fn check_room_for_tree(&self, budget: &Budget) -> Result<(), SyntaxError> {
        let bytes_read = self.text.len() * usize::from(self.outline.reads);
        let rough = bytes_read * MAX_TREE_BYTES_PER_BYTE;
        if !budget.has_room_for(rough) {
            let needs = parser_needs(&self.text, self.outline.is_module);
            let bytes = needs.map_or(rough, |needs| needs.tree_bytes);
            budget.spend(bytes)?;
            budget.refund(bytes);
        }
        Ok(())
    }
}

/// The walk that moves the spans, and measures the tree on the way.
struct Relocation<'p> {
    pieces: &'p [Piece],
    /// The stretch of the excerpt that the last position was in, which most often has the next too.
    current: Span,
    shift: u32,
    depth: usize,
    max_depth: usize,
    has_lone_surrogates: bool,
}

impl<'p> Relocation<'p> {
    fn new(pieces: &'p [Piece]) -> Self {
        Relocation {
            pieces,
            current: Span::default(),
            shift: 0,
            depth: 0,
            max_depth: 0,
            has_lone_surrogates: false,
        }
    }

    #[inline]
    fn relocate(&mut self, position: &mut u32) {
        if !(self.current.start..self.current.end).contains(position) {
            self.find_piece(*position);
        }
        *position = position.wrapping_add(self.shift);
    }

    #[inline(never)]
    fn find_piece(&mut self, position: u32) {
        let next = self.pieces.partition_point(|piece| piece.start <= position);
        let piece = self.pieces[next - 1];
        let end = self.pieces.get(next).map_or(u32::MAX, |next| next.start);
        self.current = Span::new(piece.start, end);
        self.shift = piece.start_in_source.wrapping_sub(piece.start);
    }

    /// Runs one level of the walk. The stack is checked only in a tree that is deeper than the
    /// parser's recursion was.
    #[inline]
    fn descend(&mut self, walk: impl FnOnce(&mut Self)) {
        const SHALLOW: usize = 64;
        if self.depth < SHALLOW {
            walk(self)
        } else {
            crate::recurse(|| walk(self))
        }
    }
}

impl<'a> VisitMut<'a> for Relocation<'_> {
    #[inline]
    fn enter_node(&mut self, _: AstType) {
        self.depth += 1;
        self.max_depth = self.max_depth.max(self.depth);
    }

    #[inline]
    fn leave_node(&mut self, _: AstType) {
        self.depth -= 1;
    }

    #[inline]
    fn visit_span(&mut self, it: &mut Span) {
        self.relocate(&mut it.start);
        self.relocate(&mut it.end);
    }

    fn visit_expression(&mut self, it: &mut Expression<'a>) {
        self.descend(|this| walk_mut::walk_expression(this, it));
    }

    fn visit_string_literal(&mut self, it: &mut StringLiteral<'a>) {
        self.has_lone_surrogates |= it.lone_surrogates;
        walk_mut::walk_string_literal(self, it);
    }

    fn visit_template_element(&mut self, it: &mut TemplateElement<'a>) {
        self.has_lone_surrogates |= it.lone_surrogates;
        walk_mut::walk_template_element(self, it);
    }
}
