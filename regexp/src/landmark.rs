//! A piece of literal text that every match contains. Looking for it is far quicker than trying to
//! match, and tells where the next match can start at the earliest, or that there is none.

use memchr::memmem::Finder;

use crate::input::{Unit, find_ends};
use crate::node::Node;

/// More would hardly make it rarer.
const MAX_LENGTH: usize = 32;
const MAX_NEAR_OFFSET: usize = 4;

#[derive(Debug)]
pub(crate) struct Landmark {
    finder: Finder<'static>,
    /// The most code units that a match has before it.
    max_offset: usize,
}

impl Landmark {
    pub fn of(root: &Node) -> Option<Landmark> {
        let mut survey = Survey::default();
        survey.visit(root);
        survey.skip(0);
        let Piece { text, max_offset } = survey.best;
        // A first character alone is found as well by the set of first characters.
        let is_useful = text.len() > 1 || !text.is_empty() && max_offset > 0;
        is_useful.then(|| Landmark {
            finder: Finder::new(&text).into_owned(),
            max_offset,
        })
    }

    /// Whether so little comes before it that an attempt without it fails at once.
    #[inline]
    pub fn is_near_start(&self) -> bool {
        self.max_offset <= MAX_NEAR_OFFSET
    }

    /// Its next place, and the first position from `from` on at which a match may start.
    #[inline]
    pub fn next<U: Unit>(&self, input: &[U], from: usize) -> Option<(usize, usize)> {
        let rest = input.get(from..)?;
        let offset = match U::as_latin1(rest) {
            Some(bytes) if bytes.len() > 64 => self.finder.find(bytes)?,
            _ => find(rest, self.finder.needle())?,
        };
        let place = from + offset;
        Some((place, place.saturating_sub(self.max_offset).max(from)))
    }
}

/// For text that is wide or short. It takes linear time, since a landmark's length is bounded.
fn find<U: Unit>(text: &[U], needle: &[u8]) -> Option<usize> {
    let first = U::from(*needle.first()?);
    let last = U::from(*needle.last()?);
    let mut position = 0;
    loop {
        position += find_ends(&text[position..], first, last, needle.len() - 1)?;
        let mut pairs = text[position..].iter().zip(needle);
        if pairs.all(|(&unit, &byte)| unit == U::from(byte)) {
            return Some(position);
        }
        position += 1;
    }
}

#[derive(Default)]
struct Piece {
    text: Vec<u8>,
    max_offset: usize,
}

impl Piece {
    /// One at a bounded offset lets the search skip ahead, and not only give up.
    fn worth(&self) -> usize {
        self.text.len() * if self.max_offset == usize::MAX { 1 } else { 3 }
    }
}

/// Walks the parts of a pattern that every match goes through.
#[derive(Default)]
struct Survey {
    current: Piece,
    best: Piece,
}

impl Survey {
    fn visit(&mut self, node: &Node) {
        match node {
            Node::Set(set)
                if let Some(byte) = set.as_single().and_then(|code| u8::try_from(code).ok()) =>
            {
                self.current.text.push(byte);
                if self.current.text.len() == MAX_LENGTH {
                    self.skip(0);
                }
            }
            Node::Sequence(nodes) => nodes.iter().for_each(|node| self.visit(node)),
            Node::Capture { body, .. } => self.visit(body),
            Node::Assert(_) | Node::Look { .. } => {}
            Node::Set(_) | Node::Choice(_) | Node::Repeat(_) | Node::Reference { .. } => {
                self.skip(node.max_length())
            }
        }
    }

    /// Ends the current piece before a part of at most `length` code units.
    fn skip(&mut self, length: usize) {
        let max_offset = self
            .current
            .max_offset
            .saturating_add(self.current.text.len())
            .saturating_add(length);
        let ended = std::mem::replace(
            &mut self.current,
            Piece {
                text: Vec::new(),
                max_offset,
            },
        );
        if ended.worth() > self.best.worth() {
            self.best = ended;
        }
    }
}
