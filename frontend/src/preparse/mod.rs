//! Reads a whole source once, without making a tree, so that the body of each function can be left
//! out until it is called.
//!
//! The preparser proves that a source has no early error, and makes its [`Outline`]: where each
//! function's body is, and which names from outside the function uses. That is all that the code
//! around the function must know of it.
//!
//! It never reports an error. It *declines* a source that has one, and also a source with syntax
//! that is too rare to be worth its rules, such as an escape in a name, `using`, or `yield` as a
//! variable. oxc then reads the whole source and has the last word. So declining is always safe,
//! and the one thing to keep true is: **whatever the preparser accepts, oxc and the resolver accept
//! too, with the same meaning for each name.** `tests/preparse.rs` compares the two.

mod class;
mod cover;
mod expression;
mod function;
mod lexer;
mod literal;
mod member;
mod module;
mod names;
mod outline;
mod pattern;
mod reader;
mod spellings;
mod statement;
mod token;

pub(crate) use self::outline::{BodyId, Origin, Outline};
use self::reader::Preparser;
use crate::budget::Budget;
use crate::parse::{Goal, SyntaxError};
use crate::source::Source;

/// The outline of `source`, unless it is declined. An error is a refusal by `budget`.
pub(crate) fn preparse(
    source: &Source,
    goal: Goal,
    budget: &Budget,
) -> Result<Option<Outline>, SyntaxError> {
    if source.text.len() >= u32::MAX as usize {
        return Ok(None);
    }
    let outline = budget.with_stack(0, || Ok(Preparser::new(source, goal, budget).run().ok()))?;
    budget.check()?;
    Ok(outline)
}
