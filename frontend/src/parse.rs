//! Runs oxc's parser and its checks for early errors.

use std::fmt;
use std::ops::Range;

use oxc_allocator::Allocator;
use oxc_ast::ast::{Expression, Program};
use oxc_diagnostics::OxcDiagnostic;
use oxc_parser::Parser;
use oxc_semantic::SemanticBuilder;
use oxc_span::{SourceType, Span};

use crate::nesting::stack_size_for;

#[derive(Clone, Copy, Debug, Default)]
pub struct ParseOptions {
    /// Accept `%OptimizeFunctionOnNextCall(f)` and its kin.
    pub allow_natives: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SyntaxError {
    pub message: String,
    pub span: Range<u32>,
}

impl SyntaxError {
    pub(crate) fn new(message: impl Into<String>, span: Span) -> SyntaxError {
        SyntaxError { message: message.into(), span: span.start..span.end }
    }
}

impl fmt::Display for SyntaxError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for SyntaxError {}

impl From<&OxcDiagnostic> for SyntaxError {
    fn from(diagnostic: &OxcDiagnostic) -> SyntaxError {
        // Of a declaration and a redeclaration, the later is at fault.
        let labels = diagnostic.labels.iter().map(|label| Span::sized(label.offset(), label.len()));
        SyntaxError::new(diagnostic.message.as_ref(), labels.max_by_key(|span| span.start).unwrap_or_default())
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Goal {
    Script,
    Module,
    DirectEval { is_strict: bool },
}

/// oxc does not know what surrounds a direct `eval`, so the scope resolver makes these checks instead.
const CONTEXTUAL_ERRORS: [&str; 5] = [
    "Unexpected new.target expression",
    "Super calls are not permitted",
    "'super' can only be referenced in members",
    "Private identifier '#",
    "Private field '#",
];

pub(crate) fn parse_program<'a>(
    allocator: &'a Allocator,
    text: &'a str,
    goal: Goal,
    options: ParseOptions,
) -> Result<&'a Program<'a>, SyntaxError> {
    let first_error = |diagnostics: &[OxcDiagnostic]| {
        let is_contextual = |message: &str| CONTEXTUAL_ERRORS.iter().any(|start| message.starts_with(start));
        let is_excused = |message: &str| matches!(goal, Goal::DirectEval { .. }) && is_contextual(message);
        diagnostics
            .iter()
            .find(|error| !is_excused(&error.message))
            .map_or(Ok(()), |error| Err(SyntaxError::from(error)))
    };
    // oxc sees a hashbang only in the first byte. Blanking keeps every offset.
    let text = match text.strip_prefix("\u{feff}#!") {
        Some(rest) => allocator.alloc_concat_strs_array(["   //", rest]),
        None => text,
    };
    let source_type = if goal == Goal::Module { SourceType::mjs() } else { SourceType::script() };
    let stack_size = stack_size_for(text)?;
    stacker::maybe_grow(stack_size, stack_size, || {
        let mut parsed = parser(allocator, text, source_type, options).parse();
        first_error(&parsed.diagnostics)?;
        if goal == (Goal::DirectEval { is_strict: true }) {
            make_strict(allocator, &mut parsed.program);
        }
        let program = &*allocator.alloc(parsed.program);
        first_error(&SemanticBuilder::new().with_check_syntax_error(true).build(program).diagnostics)?;
        Ok(program)
    })
}

/// Parses one of the engine's own sources, which needs no search for early errors.
pub(crate) fn parse_builtin<'a>(allocator: &'a Allocator, text: &'a str) -> Result<&'a Expression<'a>, SyntaxError> {
    let parser = parser(allocator, text, SourceType::script(), ParseOptions { allow_natives: true });
    match crate::recurse(|| parser.parse_expression()) {
        Ok(expression) => Ok(allocator.alloc(expression)),
        Err(errors) => Err(SyntaxError::from(&errors[0])),
    }
}

fn parser<'a>(allocator: &'a Allocator, text: &'a str, source_type: SourceType, options: ParseOptions) -> Parser<'a> {
    Parser::new(allocator, text, source_type).with_options(oxc_parser::ParseOptions {
        parse_regular_expression: true,
        allow_v8_intrinsics: options.allow_natives,
        ..Default::default()
    })
}

fn make_strict<'a>(allocator: &'a Allocator, program: &mut Program<'a>) {
    for mut directive in Parser::new(allocator, "'use strict'", SourceType::script()).parse().program.directives {
        directive.span = Span::default();
        directive.expression.span = Span::default();
        program.directives.push(directive);
    }
}
