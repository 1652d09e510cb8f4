//! Searching with machine code that was made from a [`Program`](crate::program::Program).
//!
//! This crate neither makes that code nor calls it. The code tries each start in a range. The search
//! here chooses the ranges, because it can skip long stretches with vector instructions.

use crate::Regex;
use crate::input::Unit;
use crate::scratch::{Abort, Scratch, StackEntry};

/// In less text than this, preparing to skip takes longer than looking at each unit.
const MIN_LENGTH_TO_SKIP: usize = 32;
/// After skipping to a first character, the code goes on for so many units, in case that character
/// is frequent.
const UNITS_AFTER_SKIP: usize = 8;

/// A pattern as machine code, for input of one encoding.
pub trait NativeCode<U> {
    /// Tries to match at each position from `first` to `last`, which is at most the input's length.
    /// A match is left in `registers`, of which there are as many as the program has.
    fn run(
        &self,
        input: &[U],
        first: usize,
        last: usize,
        registers: &mut [u32],
        stack: &mut [StackEntry],
    ) -> Outcome;

    /// The bytes that it occupies.
    fn size(&self) -> usize;
}

/// One of the constants, or else the next position at which a match may start.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Outcome(pub usize);

impl Outcome {
    pub const MATCHED: Outcome = Outcome(usize::MAX);
    pub const INTERRUPTED: Outcome = Outcome(usize::MAX - 1);
    pub const STACK_EXHAUSTED: Outcome = Outcome(usize::MAX - 2);
}

impl Regex {
    /// Gives the same answer as [`Regex::search`]. `code` must have been made from this pattern.
    #[inline(always)]
    pub fn search_natively<U: Unit>(
        &self,
        code: &dyn NativeCode<U>,
        input: &[U],
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
    ) -> Result<bool, Abort> {
        let Some(mut position) = self.first_position(input, start) else {
            return Ok(false);
        };
        let tries_once = sticky || self.start.anchored;
        loop {
            let starts = if tries_once {
                let is_hopeful = self.start.first.ways(input, position) != 0;
                is_hopeful.then_some((position, position))
            } else {
                self.next_starts(input, position)
            };
            let Some((first, last)) = starts else {
                return Ok(false);
            };
            let (registers, stack) = scratch.lend_to_native_code(self);
            match code.run(input, first, last, registers, stack) {
                Outcome::MATCHED => return Ok(true),
                Outcome::INTERRUPTED => return Err(Abort::Interrupted),
                Outcome::STACK_EXHAUSTED => return Err(Abort::StackExhausted),
                Outcome(next) if tries_once || next > input.len() => return Ok(false),
                Outcome(next) => position = next,
            }
        }
    }

    /// The first and the last position of the next stretch in which a match may start.
    #[inline(always)]
    fn next_starts<U: Unit>(&self, input: &[U], from: usize) -> Option<(usize, usize)> {
        let rest = &input[from..];
        let is_long = rest.len() >= MIN_LENGTH_TO_SKIP;
        if let Some(landmark) = &self.start.landmark
            && (is_long || !landmark.is_near_start())
        {
            let (place, earliest) = landmark.next(input, from)?;
            return Some((earliest, place));
        }
        if is_long
            && let Some(bytes) = U::as_latin1(rest)
            && let Some([a, b, c]) = self.start.first_bytes
            && self.start.first.ways(input, from) == 0
        {
            let offset = memchr::memchr3(a, b, c, bytes).unwrap_or(bytes.len());
            let first = from + offset;
            return Some((first, input.len().min(first + UNITS_AFTER_SKIP)));
        }
        Some((from, input.len()))
    }
}
