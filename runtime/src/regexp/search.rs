//! Finds the positions at which a match may start, and runs the matcher there.

use memchr::memmem::Finder;

use super::Regex;
use super::input::{Unit, splits_pair};
use super::matcher::{Abort, Matcher, Scratch};
use super::node::{Node, UNBOUNDED};
use super::program::{Guide, Instruction, Program, Run};

/// What is known about the start of every match.
#[derive(Debug)]
pub(super) struct Start {
    anchored: bool,
    first: Guide,
    /// A quicker way than `first` to scan Latin-1 text.
    shortcut: Option<Shortcut>,
    /// The class of an unbounded run that the pattern begins with. An attempt inside such a run could only reach the
    /// states that the attempt at its beginning has already tried.
    leading_run: Option<u32>,
}

#[derive(Debug)]
enum Shortcut {
    Prefix(Box<Finder<'static>>),
    OneOf([u8; 3]),
}

impl Start {
    pub fn new(root: &Node, program: &Program, first: Guide) -> Start {
        let mut opening = program.code.iter().filter(|instruction| !matches!(instruction, Instruction::Save(_)));
        let literal = opening.clone().map_while(|instruction| match *instruction {
            Instruction::Unit(unit) => u8::try_from(unit).ok(),
            _ => None,
        });
        let prefix: Vec<_> = literal.collect();
        let first_bytes: Vec<_> = (0..=u8::MAX).filter(|&byte| first.ways_before(byte) != 0).take(4).collect();
        let shortcut = match first_bytes[..] {
            _ if prefix.len() > 1 => Some(Shortcut::Prefix(Box::new(Finder::new(&prefix).into_owned()))),
            [a] => Some(Shortcut::OneOf([a, a, a])),
            [a, b] => Some(Shortcut::OneOf([a, b, b])),
            [a, b, c] => Some(Shortcut::OneOf([a, b, c])),
            _ => None,
        };
        let has_references = program.code.iter().any(|each| matches!(each, Instruction::Reference { .. }));
        let leading_run = match opening.next() {
            Some(&Instruction::Run(Run { class, max: UNBOUNDED, .. })) if !has_references => Some(class),
            _ => None,
        };
        Start { anchored: root.is_anchored(), first, shortcut, leading_run }
    }

    /// The first position from `from` on at which a match may start.
    #[inline]
    fn candidate<U: Unit>(&self, input: &[U], from: usize) -> Option<usize> {
        let rest = input.get(from..)?;
        let offset = match (U::as_latin1(rest), &self.shortcut) {
            (Some(bytes), Some(Shortcut::Prefix(finder))) => finder.find(bytes),
            (Some(bytes), &Some(Shortcut::OneOf([a, b, c]))) if bytes.len() >= 16 => memchr::memchr3(a, b, c, bytes),
            _ => rest.iter().position(|&unit| self.first.ways_before(unit) != 0),
        };
        let at_end = || (self.first.ways(input, input.len()) != 0).then_some(input.len());
        offset.map(|offset| from + offset).or_else(at_end)
    }
}

impl Regex {
    /// Looks for a match at `start` or, unless `sticky`, after it, and leaves its groups in `scratch`.
    ///
    /// `interrupted` is asked every so often whether to give up. The input must be shorter than `u32::MAX`.
    pub fn search<U: Unit>(
        &self,
        input: &[U],
        start: usize,
        sticky: bool,
        scratch: &mut Scratch,
        interrupted: &dyn Fn() -> bool,
    ) -> Result<bool, Abort> {
        if start > input.len() {
            return Ok(false);
        }
        let inside_character = |position| splits_pair(input, position) && self.program.unicode;
        let mut position = start - usize::from(inside_character(start));
        if sticky || self.start.anchored {
            let hopeful = self.start.first.ways(input, position) != 0;
            return Ok(hopeful && Matcher::new(self, input, scratch, interrupted).attempt(position)?);
        }
        let Some(first) = self.start.candidate(input, position) else { return Ok(false) };
        position = first;
        let mut matcher = Matcher::new(self, input, scratch, interrupted);
        loop {
            if !inside_character(position) {
                if matcher.attempt(position)? {
                    return Ok(true);
                }
                if let Some(class) = self.start.leading_run {
                    (position, _) = self.program.classes[class as usize].span(input, position, UNBOUNDED);
                }
            }
            let Some(next) = self.start.candidate(input, position + 1) else { return Ok(false) };
            position = next;
        }
    }
}
