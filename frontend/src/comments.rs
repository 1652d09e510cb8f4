//! Finds the comments of a source, which only a parser can tell from strings and patterns.

use std::ops::Range;

use oxc_allocator::Allocator;

use crate::budget::Budget;
use crate::parse::{Goal, ParseOptions, SyntaxError, parse_program};
use crate::source::Source;

/// The bytes of each `//` comment, its slashes included.
pub fn line_comments(
    text: &str,
    is_module: bool,
    options: ParseOptions,
) -> Result<Vec<Range<usize>>, SyntaxError> {
    let allocator = Allocator::new();
    let source = Source::new("", text);
    let goal = if is_module {
        Goal::Module
    } else {
        Goal::Script
    };
    let program = parse_program(&allocator, &source, goal, &Budget::new(options))?.program;
    let comments = program.comments.iter().filter(|comment| comment.is_line());
    Ok(comments
        .map(|comment| comment.span.start as usize..comment.span.end as usize)
        .collect())
}
