//! Regular expressions, independent of the heap.
//!
//! A pattern goes through these files in turn: `prepare` respells it for oxc, which parses it;
//! `lower` resolves flags, classes and names into the small tree of `node`; `trie` joins the
//! alternatives that begin alike; `emit` makes a `program` of that; `predict` adds the tables that
//! let the `matcher` skip what cannot match; `search` runs that where a `landmark` and the first
//! character allow. `native` searches with machine code instead, which another crate makes from the
//! program.
//!
//! This crate is internal to Tiderace and has no stable API: depend on `tiderace` instead.
#![forbid(unsafe_code)]

mod case;
mod char_set;
mod class;
mod emit;
mod flags;
mod input;
mod landmark;
mod lower;
mod matcher;
mod native;
mod node;
mod predict;
mod prepare;
pub mod program;
mod property;
mod scratch;
mod search;
mod slots;
#[cfg(test)]
mod tests;
mod trie;

use std::fmt;

use oxc_allocator::Allocator;
use oxc_regular_expression::{LiteralParser, Options};

pub use flags::Flags;
pub use input::{Unit, code_point_at, find_ends};
use lower::Lowered;
pub use matcher::WORK_PER_POLL;
pub use native::{NativeCode, Outcome};
pub use scratch::{Abort, Captures, MIN_STACK_ENTRIES, Scratch, StackEntry};

/// A compiled pattern.
#[derive(Debug)]
pub struct Regex {
    flags: Flags,
    group_count: usize,
    names: Vec<GroupName>,
    program: program::Program,
    start: search::Start,
}

/// A name and the groups that bear it, of which at most one takes part in a match.
#[derive(Debug)]
pub struct GroupName {
    pub name: String,
    pub groups: Vec<u32>,
}

/// Why a pattern was refused.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PatternError(String);

/// The native stack that oxc's parser and our passes over its tree may need for each level of
/// nesting.
const STACK_PER_LEVEL: usize = 8 << 10;

impl Regex {
    pub fn new(pattern: &[u16], flags: Flags) -> Result<Regex, PatternError> {
        with_lowered(
            pattern,
            flags,
            |Lowered {
                 mut root,
                 group_count,
                 names,
             }| {
                trie::share_prefixes(&mut root);
                let mut program = emit::emit(&root, group_count, flags.is_unicode());
                let first = predict::add_guides(&mut program);
                let start = search::Start::new(&root, &program, first);
                Regex {
                    flags,
                    group_count,
                    names,
                    program,
                    start,
                }
            },
        )
    }

    /// Refuses just what [`Regex::new`] does, without making a program.
    pub fn check(pattern: &[u16], flags: Flags) -> Result<(), PatternError> {
        with_lowered(pattern, flags, drop)
    }

    #[inline]
    pub fn flags(&self) -> Flags {
        self.flags
    }

    /// The number of capturing groups, counting the whole match as group 0.
    #[inline]
    pub fn group_count(&self) -> usize {
        self.group_count
    }

    /// The names of groups, in the order of their first appearance.
    #[inline]
    pub fn names(&self) -> &[GroupName] {
        &self.names
    }

    #[inline]
    pub fn program(&self) -> &program::Program {
        &self.program
    }

    /// What a match may begin with: `preferred` at the start of the input, and `other` later.
    pub fn first_slots(&self) -> &program::Guide {
        &self.start.first
    }

    /// A class whose members a search may skip after an attempt that has failed.
    pub fn leading_run(&self) -> Option<&program::Class> {
        let class = self.start.leading_run?;
        Some(&self.program.classes[class as usize])
    }

    /// Roughly the bytes that the compiled pattern occupies.
    pub fn size(&self) -> usize {
        size_of::<Regex>() + self.program.size()
    }
}

/// Takes a pattern through all the steps that can refuse it, and runs `finish` with enough stack
/// for its depth.
fn with_lowered<T>(
    pattern: &[u16],
    flags: Flags,
    finish: impl FnOnce(Lowered) -> T,
) -> Result<T, PatternError> {
    let prepared = prepare::prepare(pattern, flags)?;
    let stack = (prepared.depth + trie::MAX_ADDED_DEPTH + 8) * STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, || {
        let allocator = Allocator::default();
        let tree = LiteralParser::new(
            &allocator,
            &prepared.text,
            Some(&flags.to_string()),
            Options::default(),
        )
        .parse()
        .map_err(|error| {
            PatternError::new(
                error
                    .message
                    .trim_start_matches("Invalid regular expression: "),
            )
        })?;
        lower::lower(&tree, flags).map(finish)
    })
}

impl PatternError {
    /// The message of the `SyntaxError`, which shows the pattern if that is short.
    pub fn describe(&self, pattern: &[u16], flags: Flags) -> String {
        const MAX_SHOWN: usize = 200;
        if pattern.len() > MAX_SHOWN {
            return format!("Invalid regular expression: {self}");
        }
        format!(
            "Invalid regular expression: /{}/{flags}: {self}",
            String::from_utf16_lossy(pattern)
        )
    }

    fn new(message: impl Into<String>) -> PatternError {
        PatternError(message.into())
    }

    fn too_large() -> PatternError {
        PatternError::new("Regular expression too large")
    }
}

impl fmt::Display for PatternError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}
