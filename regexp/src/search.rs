//! Finds the positions at which a match may start, and runs the matcher there.

use crate::Regex;
use crate::input::{Unit, splits_pair};
use crate::landmark::Landmark;
use crate::matcher::Matcher;
use crate::node::{Node, UNBOUNDED};
use crate::program::{Guide, Instruction, Program, Run};
use crate::scratch::{Abort, Scratch};

/// What is known about the start of every match.
#[derive(Debug)]
pub(crate) struct Start {
    pub anchored: bool,
    pub first: Guide,
    /// The Latin-1 characters that may come first, if they are so few.
    pub first_bytes: Option<[u8; 3]>,
    pub landmark: Option<Box<Landmark>>,
    /// The class of an unbounded run that the pattern begins with. An attempt inside such a run
    /// could only reach the states that the attempt at its beginning has already tried.
    pub leading_run: Option<u32>,
}

impl Start {
    pub fn new(root: &Node, program: &Program, first: Guide) -> Start {
        let mut opening = program
            .code
            .iter()
            .filter(|instruction| !matches!(instruction, Instruction::Save(_)));
        let bytes = (0..=u8::MAX).filter(|&byte| first.ways_before(byte) & Guide::OTHER != 0);
        let first_bytes = match Vec::from_iter(bytes.take(4))[..] {
            [a] => Some([a, a, a]),
            [a, b] => Some([a, b, b]),
            [a, b, c] => Some([a, b, c]),
            _ => None,
        };
        let has_references = program
            .code
            .iter()
            .any(|each| matches!(each, Instruction::Reference { .. }));
        let leading_run = match opening.next() {
            Some(&Instruction::Run(Run {
                class,
                max: UNBOUNDED,
                ..
            })) if !has_references => Some(class),
            _ => None,
        };
        Start {
            anchored: root.is_anchored(),
            first,
            first_bytes,
            landmark: Landmark::of(root).map(Box::new),
            leading_run,
        }
    }

    /// The first position from `from` on at which a match may start. The landmark need not be
    /// looked for again before `landmark_end`.
    #[inline(always)]
    fn candidate<U: Unit>(
        &self,
        input: &[U],
        mut from: usize,
        landmark_end: &mut usize,
    ) -> Option<usize> {
        let Some(landmark) = &self.landmark else {
            return self.by_first_unit(input, from);
        };
        loop {
            if from >= *landmark_end {
                let (place, earliest) = landmark.next(input, from)?;
                (*landmark_end, from) = (place + 1, earliest);
            }
            match self.by_first_unit(&input[..*landmark_end], from) {
                Some(position) if position < *landmark_end => return Some(position),
                _ => from = *landmark_end,
            }
        }
    }

    #[inline(always)]
    fn by_first_unit<U: Unit>(&self, input: &[U], from: usize) -> Option<usize> {
        let rest = input.get(from..)?;
        if from == 0 && self.first.ways(input, 0) != 0 {
            return Some(0);
        }
        let offset = match (U::as_latin1(rest), self.first_bytes) {
            (Some(bytes), Some([a, b, c])) if bytes.len() >= 32 => memchr::memchr3(a, b, c, bytes),
            _ => rest
                .iter()
                .position(|&unit| self.first.ways_before(unit) & Guide::OTHER != 0),
        };
        let at_end =
            || (self.first.ways(input, input.len()) & Guide::OTHER != 0).then_some(input.len());
        offset.map(|offset| from + offset).or_else(at_end)
    }
}

impl Regex {
    /// Where a search from `start` begins, which is not inside a character.
    #[inline(always)]
    pub(crate) fn first_position<U: Unit>(&self, input: &[U], start: usize) -> Option<usize> {
        let is_inside = self.program.unicode && splits_pair(input, start);
        (start <= input.len()).then(|| start - usize::from(is_inside))
    }

    /// Looks for a match at `start` or, unless `sticky`, after it, and leaves its groups in
    /// `scratch`.
    ///
    /// `interrupted` is asked every so often whether to give up. The input must be shorter than
    /// `u32::MAX`.
    pub fn search<U: Unit>(
        &self,
        input: &[U],
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<bool, Abort> {
        let Some(mut position) = self.first_position(input, start) else {
            return Ok(false);
        };
        let inside_character = |position| splits_pair(input, position) && self.program.unicode;
        if sticky || self.start.anchored {
            let hopeful = self.start.first.ways(input, position) != 0;
            return Ok(
                hopeful && Matcher::new(self, input, scratch, interrupted).attempt(position)?
            );
        }
        let mut landmark_end = 0;
        let Some(first) = self.start.candidate(input, position, &mut landmark_end) else {
            return Ok(false);
        };
        position = first;
        let mut matcher = Matcher::new(self, input, scratch, interrupted);
        loop {
            if !inside_character(position) {
                if matcher.attempt(position)? {
                    return Ok(true);
                }
                if let Some(class) = self.start.leading_run {
                    (position, _) =
                        self.program.classes[class as usize].span(input, position, UNBOUNDED);
                }
            }
            let Some(next) = self.start.candidate(input, position + 1, &mut landmark_end) else {
                return Ok(false);
            };
            position = next;
        }
    }
}
