//! Bounds the stack, the memory and the time that oxc's parser needs, from the tokens of a source.
//!
//! oxc recurses and backtracks without a limit and cannot be stopped, so all three must be known
//! before it starts. `token` splits the text as oxc will, and `reading` weighs what is open at each
//! token.
//!
//! Only a parser can tell whether some slashes divide or begin a RegExp, as in `yield /[(]/g`.
//! There the reading parts in two. One of them soon runs into an error or falls in step with the
//! other, and the bound covers both.

mod enclosure;
mod reading;
mod token;
mod word;

use oxc_span::Span;

use self::enclosure::Enclosures;
use self::reading::{Progress, Reading};
pub(crate) use self::token::{Lexer, unicode_escape};
use crate::parse::SyntaxError;

/// The stack that one unit of weight stands for.
const STACK_PER_WEIGHT: usize = 512;
const MAX_WEIGHT: u32 = 1 << 20;
const MAX_BRACKETS: u32 = 50_000;
/// oxc, and this module with all its readings, may read a source so many times, and [`FREE_BYTES`]
/// more.
const MAX_READS: usize = 32;
const FREE_BYTES: usize = 2 << 20;
const MAX_READINGS: usize = 32;
const MAX_ENCLOSURES: usize = 1 << 19;

/// What oxc's parser needs for a source at the most.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ParserNeeds {
    pub stack_bytes: usize,
    pub tree_bytes: usize,
    /// Whether some reading got through the whole source. If none did, the parser must find an
    /// error.
    pub is_whole: bool,
}

/// Refuses a source that is nested too deeply. Any other error in it is left for the parser to
/// find.
pub fn parser_needs(text: &str, is_module: bool) -> Result<ParserNeeds, SyntaxError> {
    let mut gauge = Gauge {
        max_bytes_read: text.len() * MAX_READS + FREE_BYTES,
        ..Gauge::default()
    };
    let mut readings = vec![Reading::new(Lexer::new(text, 0, is_module))];
    // The reading that is furthest behind goes first, so that two of them meet if they can.
    while let Some(index) = (0..readings.len()).min_by_key(|&index| readings[index].lexer.position)
    {
        let reading = readings.swap_remove(index);
        gauge.follow(reading, &mut readings)?;
    }
    Ok(ParserNeeds {
        stack_bytes: gauge.weight as usize * STACK_PER_WEIGHT,
        tree_bytes: gauge.tree_bytes,
        is_whole: gauge.furthest == text.len(),
    })
}

/// The most that any reading has needed.
#[derive(Default)]
struct Gauge {
    enclosures: Enclosures,
    weight: u32,
    tree_bytes: usize,
    /// The furthest position at which a reading has stopped.
    furthest: usize,
    /// The text that all readings together have gone through.
    bytes_scanned: usize,
    max_bytes_read: usize,
}

impl Gauge {
    /// Advances `reading` until it stops, parts, or catches up with another. What goes on is added
    /// to `others`.
    fn follow<'a>(
        &mut self,
        mut reading: Reading<'a>,
        others: &mut Vec<Reading<'a>>,
    ) -> Result<(), SyntaxError> {
        let start = reading.lexer.position;
        let goal = others
            .iter()
            .map(|other| other.lexer.position)
            .min()
            .unwrap_or(usize::MAX);
        if others.is_empty() {
            self.enclosures.stop_sharing();
        }
        let progress = loop {
            let progress = reading.advance(&mut self.enclosures);
            self.note(&reading)?;
            if !matches!(progress, Progress::Continued) || reading.lexer.position >= goal {
                break progress;
            }
        };
        let position = reading.lexer.position;
        let place = Span::empty(reading.lexer.character_start());
        self.bytes_scanned += position - start;
        match progress {
            Progress::Continued => add(reading, others),
            Progress::Parted { other, is_possible } => {
                self.enclosures.share();
                self.bytes_scanned += other.lexer.position.saturating_sub(position);
                self.note(&other)?;
                add(reading, others);
                if is_possible {
                    add(*other, others);
                }
            }
            Progress::Stopped => self.furthest = self.furthest.max(position),
            Progress::Lost => return Err(SyntaxError::new("Decorators are not supported", place)),
        }
        if others.len() > MAX_READINGS
            || self.bytes_scanned > self.max_bytes_read
            || self.enclosures.len() > MAX_ENCLOSURES
        {
            return Err(SyntaxError::new(
                "Too many slashes here could either divide or begin a RegExp",
                place,
            ));
        }
        Ok(())
    }

    #[inline]
    fn note(&mut self, reading: &Reading) -> Result<(), SyntaxError> {
        self.weight = self.weight.max(reading.enclosure.weight());
        self.tree_bytes = self.tree_bytes.max(reading.tree_bytes);
        let is_too_deep =
            self.weight > MAX_WEIGHT || reading.enclosure.shape.brackets_around > MAX_BRACKETS;
        if is_too_deep || reading.bytes_read > self.max_bytes_read {
            return Err(SyntaxError::too_deep(Span::empty(
                reading.lexer.character_start(),
            )));
        }
        Ok(())
    }
}

fn add<'a>(reading: Reading<'a>, readings: &mut Vec<Reading<'a>>) {
    if !readings.iter_mut().any(|other| other.absorb(&reading)) {
        readings.push(reading);
    }
}
