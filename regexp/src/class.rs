//! Evaluates character classes and class escapes to their members.
//!
//! When case is ignored, each operand is closed under case before it is combined or complemented.
//! The one exception is `\P` without the `v` flag, which the specification complements first.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use oxc_regular_expression::ast::{
    CharacterClass, CharacterClassContents as Contents, CharacterClassContentsKind as Operator,
    CharacterClassEscapeKind, UnicodePropertyEscape,
};

use crate::char_set::{CharSet, DIGITS, LINE_TERMINATORS, WHITE_SPACE, WORD};
use crate::node::Node;
use crate::{Flags, PatternError, case, property};

/// The most ranges and characters that the classes of one pattern may expand to, in all.
const MAX_EXPANSION: usize = 1 << 22;

/// Evaluates classes under the flags in force.
pub(crate) struct Classes {
    pub flags: Flags,
    expansion: usize,
}

#[derive(Default)]
pub(crate) struct Members {
    characters: CharSet,
    /// Strings of any length but one, in canonical case if case is ignored.
    strings: BTreeSet<Vec<u32>>,
}

impl From<CharSet> for Members {
    fn from(characters: CharSet) -> Members {
        Members {
            characters,
            strings: BTreeSet::new(),
        }
    }
}

impl Classes {
    pub fn new(flags: Flags) -> Classes {
        Classes {
            flags,
            expansion: 0,
        }
    }

    /// Tries the longest string first and the empty one last.
    pub fn node(&self, members: Members) -> Node {
        let mut strings = Vec::from_iter(members.strings);
        strings.sort_by_key(|string| Reverse(string.len()));
        let before_empty = strings.partition_point(|string| !string.is_empty());
        let spell = |string: Vec<u32>| {
            Node::Sequence(
                string
                    .into_iter()
                    .map(|code| self.character(code))
                    .collect(),
            )
        };
        let mut alternatives: Vec<_> = strings.into_iter().map(spell).collect();
        alternatives.insert(before_empty, Node::Set(members.characters));
        Node::choice(alternatives)
    }

    pub fn character(&self, code: u32) -> Node {
        Node::Set(self.close(CharSet::single(code)))
    }

    pub fn dot(&self) -> CharSet {
        CharSet::new(if self.flags.has(Flags::DOT_ALL) {
            &[]
        } else {
            LINE_TERMINATORS
        })
        .complement()
    }

    pub fn escape(&self, kind: CharacterClassEscapeKind) -> CharSet {
        match kind {
            CharacterClassEscapeKind::D => CharSet::new(DIGITS),
            CharacterClassEscapeKind::S => CharSet::new(WHITE_SPACE),
            CharacterClassEscapeKind::W => self.close(CharSet::new(WORD)),
            CharacterClassEscapeKind::NegativeD => {
                self.escape(CharacterClassEscapeKind::D).complement()
            }
            CharacterClassEscapeKind::NegativeS => {
                self.escape(CharacterClassEscapeKind::S).complement()
            }
            CharacterClassEscapeKind::NegativeW => {
                self.escape(CharacterClassEscapeKind::W).complement()
            }
        }
    }

    pub fn property(&mut self, escape: &UnicodePropertyEscape) -> Result<Members, PatternError> {
        if escape.strings {
            return self.strings(property::strings(&escape.name));
        }
        let set = property::code_points(&escape.name, escape.value.as_deref())
            .ok_or_else(|| PatternError::new("Unknown Unicode property"))?;
        self.charge(match escape.negative {
            false => self.close(set).into(),
            true if self.flags.has(Flags::UNICODE_SETS) => self.close(set).complement().into(),
            true => self.close(set.complement()).into(),
        })
    }

    pub fn class(&mut self, class: &CharacterClass) -> Result<Members, PatternError> {
        let mut operands = class
            .body
            .iter()
            .map(|operand| self.operand(operand))
            .collect::<Result<Vec<_>, _>>()?;
        let mut members = match class.kind {
            Operator::Union => union(operands),
            Operator::Intersection => operands
                .into_iter()
                .reduce(intersection)
                .unwrap_or_default(),
            Operator::Subtraction => {
                let removed = union(operands.split_off(1));
                let Members {
                    characters,
                    strings,
                } = union(operands);
                Members {
                    characters: characters.difference(&removed.characters),
                    strings: &strings - &removed.strings,
                }
            }
        };
        if class.negative {
            members.characters = members.characters.complement();
        }
        self.charge(members)
    }

    fn operand(&mut self, operand: &Contents) -> Result<Members, PatternError> {
        let characters = match operand {
            Contents::Character(character) => self.close(CharSet::single(character.value)),
            Contents::CharacterClassRange(range) => {
                self.close(CharSet::new([(range.min.value, range.max.value)]))
            }
            Contents::CharacterClassEscape(escape) => self.escape(escape.kind),
            Contents::UnicodePropertyEscape(escape) => return self.property(escape),
            Contents::NestedCharacterClass(class) => return self.class(class),
            Contents::ClassStringDisjunction(strings) => {
                let codes = strings
                    .body
                    .iter()
                    .map(|string| string.body.iter().map(|each| each.value).collect());
                return self.strings(codes.collect());
            }
        };
        self.charge(characters.into())
    }

    fn strings(&mut self, strings: Vec<Vec<u32>>) -> Result<Members, PatternError> {
        let (characters, mut strings): (Vec<_>, Vec<_>) =
            strings.into_iter().partition(|string| string.len() == 1);
        if self.flags.has(Flags::IGNORE_CASE) {
            strings
                .iter_mut()
                .flatten()
                .for_each(|code| *code = case::canonicalize(*code, true));
        }
        let characters = self.close(
            characters
                .into_iter()
                .flatten()
                .map(|code| code..=code)
                .collect(),
        );
        self.charge(Members {
            characters,
            strings: strings.into_iter().collect(),
        })
    }

    fn close(&self, set: CharSet) -> CharSet {
        if self.flags.has(Flags::IGNORE_CASE) {
            case::close(&set, self.flags.is_unicode())
        } else {
            set
        }
    }

    /// A few characters of a pattern can name thousands of ranges, so its length alone does not
    /// bound the program.
    fn charge(&mut self, members: Members) -> Result<Members, PatternError> {
        let node_size = size_of::<Node>() / size_of::<(u32, u32)>();
        self.expansion += members.characters.ranges().len();
        self.expansion += members
            .strings
            .iter()
            .map(|string| string.len() * node_size)
            .sum::<usize>();
        if self.expansion > MAX_EXPANSION {
            Err(PatternError::too_large())
        } else {
            Ok(members)
        }
    }
}

fn union(operands: Vec<Members>) -> Members {
    let ranges: Vec<_> = operands
        .iter()
        .flat_map(|operand| operand.characters.ranges())
        .copied()
        .collect();
    Members {
        characters: CharSet::new(ranges),
        strings: operands.into_iter().flat_map(|each| each.strings).collect(),
    }
}

fn intersection(a: Members, b: Members) -> Members {
    Members {
        characters: a.characters.intersection(&b.characters),
        strings: &a.strings & &b.strings,
    }
}
