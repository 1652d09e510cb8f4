//! The instructions of the backtracking matcher and the tables that they use. Machine code is made
//! from the same instructions.
//!
//! The matcher has a position in the input and a file of registers: first the start and end of each
//! group, then the counters and marks of loops. An instruction that does not say otherwise goes on
//! to the next one, or fails.

pub use crate::case::canonicalize;
pub use crate::char_set::CharSet;
use crate::char_set::MAX_CODE_POINT;
use crate::input::{SURROGATES, Unit, step};
pub use crate::node::{Assertion, UNBOUNDED};
pub use crate::slots::Slots;

/// What the registers of a group hold while it has not matched.
pub const UNSET: u32 = u32::MAX;

#[derive(Debug, Default)]
pub struct Program {
    pub code: Vec<Instruction>,
    pub classes: Vec<Class>,
    pub guides: Vec<Guide>,
    pub registers: u32,
    pub unicode: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Instruction {
    /// Consumes this code unit.
    Unit(u16),
    /// Consumes a member of the class.
    Class(u32),
    /// Consumes a member of the class to the left.
    ClassBackward(u32),
    Run(Run),
    Assert(Assertion),
    /// Consumes what the group captured, if anything.
    Reference {
        group: u32,
        ignore_case: bool,
        backward: bool,
    },
    /// Goes to `preferred`, and to `other` if that fails.
    Split {
        preferred: u32,
        other: u32,
        guide: u32,
    },
    Jump(u32),
    /// Stores the position in a register.
    Save(u32),
    /// Unsets the registers from `first` up to `end`.
    Clear {
        first: u32,
        end: u32,
    },
    ResetCounter(u32),
    Increment(u32),
    /// Heads a counted loop: skips the `Split` that follows until `min` is reached, and leaves at
    /// `max`.
    Count {
        counter: u32,
        min: u32,
        max: u32,
        exit: u32,
    },
    /// Fails if an iteration that was optional ends where `mark` says that it began. `counter` is
    /// read only if `min > 0`.
    Progress {
        mark: u32,
        counter: u32,
        min: u32,
    },
    /// Starts a lookaround, whose body follows and is itself followed by `next`.
    Look {
        negated: bool,
        next: u32,
    },
    /// The body of the innermost lookaround has matched.
    LookEnd,
    Match,
}

/// Consumes from `min` to `max` members of a class, with at most one entry on the backtrack stack.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Run {
    pub class: u32,
    pub min: u32,
    pub max: u32,
    /// Its `PREFERRED` bit says where the rest of the program may match.
    pub guide: u32,
    pub appetite: Appetite,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Appetite {
    Lazy,
    Greedy,
    /// Greedy, and giving a character back could not help what follows.
    Possessive,
}

#[derive(Debug)]
pub struct Class {
    latin1: [bool; 256],
    pub set: CharSet,
    /// Whether surrogate pairs must be decoded to test for membership.
    pub by_code_point: bool,
}

impl Class {
    pub(crate) fn new(set: CharSet, unicode: bool) -> Class {
        let mut latin1 = [false; 256];
        for &(first, last) in set.ranges().iter().take_while(|range| range.0 <= 0xFF) {
            latin1[first as usize..=last.min(0xFF) as usize].fill(true);
        }
        let by_code_point =
            unicode && (set.overlaps(SURROGATES) || set.overlaps(0x10000..=MAX_CODE_POINT));
        Class {
            latin1,
            set,
            by_code_point,
        }
    }

    #[inline(always)]
    pub(crate) fn contains(&self, code: u32) -> bool {
        match self.latin1.get(code as usize) {
            Some(&member) => member,
            None => self.set.contains(code),
        }
    }

    /// Whether a member may be two units of this input.
    #[inline(always)]
    pub(crate) fn decodes<U: Unit>(&self, input: &[U]) -> bool {
        U::as_latin1(input).is_none() && self.by_code_point
    }

    /// The position beyond the neighbouring character, if that is a member.
    #[inline(always)]
    pub(crate) fn step<U: Unit>(
        &self,
        input: &[U],
        position: usize,
        backward: bool,
    ) -> Option<usize> {
        let (code, beyond) = step(input, position, backward, self.decodes(input))?;
        self.contains(code).then_some(beyond)
    }

    /// Consumes as many members as there are, up to `max`. Returns the position after them and
    /// their number.
    #[inline(always)]
    pub(crate) fn span<U: Unit>(&self, input: &[U], start: usize, max: u32) -> (usize, usize) {
        if self.decodes(input) {
            let (mut end, mut count) = (start, 0);
            while count < max as usize
                && let Some(next) = self.step(input, end, false)
            {
                (end, count) = (next, count + 1);
            }
            return (end, count);
        }
        let rest = &input[start..];
        let rest = &rest[..rest.len().min(max as usize)];
        let count = rest
            .iter()
            .position(|unit| !self.contains(unit.code()))
            .unwrap_or(rest.len());
        (start + count, count)
    }
}

/// For each thing that can come next in the input, the ways of a choice that may still lead to a
/// match.
#[derive(Debug)]
pub struct Guide {
    pub preferred: Slots,
    pub other: Slots,
    /// Both sets again, as the bits of one byte for each slot.
    table: [u8; Slots::COUNT],
}

impl Guide {
    pub(crate) const PREFERRED: u8 = 1;
    pub(crate) const OTHER: u8 = 2;

    pub(crate) fn new(preferred: Slots, other: Slots) -> Guide {
        let mut table = [0; _];
        preferred.mark(&mut table, Guide::PREFERRED);
        other.mark(&mut table, Guide::OTHER);
        Guide {
            preferred,
            other,
            table,
        }
    }

    #[inline(always)]
    pub(crate) fn ways<U: Unit>(&self, input: &[U], position: usize) -> u8 {
        input
            .get(position)
            .map_or(self.table[Slots::END_OF_INPUT], |&unit| {
                self.ways_before(unit)
            })
    }

    #[inline(always)]
    pub(crate) fn ways_before<U: Unit>(&self, unit: U) -> u8 {
        self.table[(unit.code() as usize).min(Slots::WIDE)]
    }
}

impl Program {
    pub(crate) fn size(&self) -> usize {
        let ranges: usize = self
            .classes
            .iter()
            .map(|class| size_of_val(class.set.ranges()))
            .sum();
        size_of_val(&self.code[..])
            + size_of_val(&self.classes[..])
            + size_of_val(&self.guides[..])
            + ranges
    }
}
