//! The memory that a search works in, and the match that it leaves there.

use std::fmt;
use std::ops::Range;

use crate::Regex;
use crate::matcher::Backtrack;
use crate::program::UNSET;

/// Every search has a stack of so many entries, and a larger one is given back afterwards.
pub const MIN_STACK_ENTRIES: usize = 1 << 14;
const MAX_STACK_ENTRIES: usize = 1 << 23;
/// A search starts over with each larger stack, so the steps are few.
const STACK_GROWTH: usize = 8;

/// An entry of the backtrack stack of machine code.
pub type StackEntry = [u64; 2];

/// Why a search ended without an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Abort {
    Interrupted,
    /// It may succeed after [`Scratch::grow_stack`].
    StackExhausted,
}

impl fmt::Display for Abort {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Abort::Interrupted => "Regular expression interrupted",
            Abort::StackExhausted => "Regular expression needs too much memory for backtracking",
        })
    }
}

/// It is kept from one search to the next, so that a search allocates nothing.
pub struct Scratch {
    pub(crate) registers: Vec<u32>,
    pub(crate) stack: Vec<Backtrack>,
    /// Empty until machine code needs it.
    native_stack: Vec<StackEntry>,
    /// The most entries that either stack may have.
    pub(crate) stack_limit: usize,
    pub(crate) work: usize,
}

impl Default for Scratch {
    fn default() -> Scratch {
        Scratch {
            registers: Vec::new(),
            stack: Vec::new(),
            native_stack: Vec::new(),
            stack_limit: MIN_STACK_ENTRIES,
            work: 0,
        }
    }
}

impl Scratch {
    /// Replaces `captures` with the groups of the match that the latest search has found.
    #[inline]
    pub fn take_captures(&mut self, regex: &Regex, captures: &mut Vec<u32>) {
        std::mem::swap(&mut self.registers, captures);
        captures.truncate(2 * regex.group_count);
    }

    /// The work that the matcher has done since it last polled, or since this was last called.
    #[inline]
    pub fn take_work(&mut self) -> usize {
        std::mem::take(&mut self.work)
    }

    /// The bytes that the stack may take after [`Scratch::grow_stack`]. None if it is at its largest.
    pub fn larger_stack_bytes(&self) -> Option<usize> {
        let entries = self.stack_limit * STACK_GROWTH;
        let entry_bytes = size_of::<StackEntry>().max(size_of::<Backtrack>());
        (entries <= MAX_STACK_ENTRIES).then_some(entries * entry_bytes)
    }

    pub fn grow_stack(&mut self) {
        self.replace_stacks(self.stack_limit * STACK_GROWTH);
    }

    /// Gives back a stack that has grown.
    #[inline]
    pub fn reset_stack(&mut self) {
        if self.stack_limit > MIN_STACK_ENTRIES {
            self.replace_stacks(MIN_STACK_ENTRIES);
        }
    }

    fn replace_stacks(&mut self, limit: usize) {
        self.stack = Vec::new();
        self.native_stack = Vec::new();
        self.stack_limit = limit;
    }

    /// The registers and the stack. What they hold is undefined.
    #[inline(always)]
    pub(crate) fn lend_to_native_code(&mut self, regex: &Regex) -> (&mut [u32], &mut [StackEntry]) {
        let count = regex.program.registers as usize;
        if self.registers.len() < count || self.native_stack.is_empty() {
            self.make_room(count);
        }
        (&mut self.registers, &mut self.native_stack)
    }

    #[inline(never)]
    fn make_room(&mut self, registers: usize) {
        self.registers.resize(registers, UNSET);
        if self.native_stack.is_empty() {
            self.native_stack = vec![[0; _]; self.stack_limit];
        }
    }
}

/// The start and the end of each group of a match.
#[derive(Clone, Copy)]
pub struct Captures<'a>(pub &'a [u32]);

impl Captures<'_> {
    #[inline]
    pub fn count(self) -> usize {
        self.0.len() / 2
    }

    #[inline]
    pub fn whole(self) -> Range<usize> {
        self.0[0] as usize..self.0[1] as usize
    }

    /// `None` if there is no such group or it took no part in the match.
    #[inline]
    pub fn get(self, group: usize) -> Option<Range<usize>> {
        match *self.0.get(2 * group..2 * group + 2)? {
            [start, end] if start != UNSET && end != UNSET => Some(start as usize..end as usize),
            _ => None,
        }
    }
}
