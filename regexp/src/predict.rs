//! Works out, for each instruction, what may come next in the input if the program is to match from
//! there.
//!
//! With that, most choices are settled by one table look-up and leave nothing to backtrack to. The
//! sets may be too large but never too small.

use std::array;
use std::ops::{BitAnd, BitOr};

use rustc_hash::FxHashMap;

use crate::char_set::{CharSet, LINE_TERMINATORS, MAX_CODE_POINT};
use crate::node::Assertion;
use crate::program::{Appetite, Guide, Instruction, Program};

/// Gives each choice its guide, and returns the one for the start of the program. That has the way
/// `OTHER` for what can begin a match anywhere but at the start of the input.
pub(crate) fn add_guides(program: &mut Program) -> Guide {
    let classes: Vec<_> = program
        .classes
        .iter()
        .map(|class| Slots::of(&class.set))
        .collect();
    let next = predict(&program.code, &classes, true);
    let tests_start = program
        .code
        .contains(&Instruction::Assert(Assertion::InputStart));
    let later = if tests_start {
        predict(&program.code, &classes, false)[0]
    } else {
        next[0]
    };
    let mut known = FxHashMap::default();
    let mut guide_for = |preferred: Slots, other: Slots| {
        *known.entry((preferred, other)).or_insert_with(|| {
            program.guides.push(guide(preferred, other));
            program.guides.len() as u32 - 1
        })
    };
    for (index, instruction) in program.code.iter_mut().enumerate() {
        match instruction {
            Instruction::Split {
                preferred,
                other,
                guide,
            } => {
                *guide = guide_for(next[*preferred as usize], next[*other as usize]);
            }
            Instruction::Run(run) => {
                if run.min == run.max
                    || classes[run.class as usize] & next[index + 1] == Slots::NONE
                {
                    run.appetite = Appetite::Possessive;
                } else {
                    run.guide = guide_for(next[index + 1], Slots::NONE);
                }
            }
            _ => {}
        }
    }
    guide(next[0], later)
}

fn guide(preferred: Slots, other: Slots) -> Guide {
    Guide(array::from_fn(|slot| {
        preferred.bit(slot) * Guide::PREFERRED + other.bit(slot) * Guide::OTHER
    }))
}

/// A backward flow analysis, repeated until the back edges of loops add nothing.
fn predict(code: &[Instruction], classes: &[Slots], may_be_at_start: bool) -> Vec<Slots> {
    let line_end = Slots::of(&CharSet::new(LINE_TERMINATORS)) | Slots::one(Guide::END_OF_INPUT);
    let mut sets = vec![Slots::NONE; code.len() + 1];
    let mut changed = true;
    while changed {
        changed = false;
        for (index, instruction) in code.iter().enumerate().rev() {
            let (following, at) = (sets[index + 1], |target: u32| sets[target as usize]);
            let set = match *instruction {
                Instruction::Unit(unit) => Slots::one(usize::from(unit).min(Guide::WIDE)),
                Instruction::Class(class) => classes[class as usize],
                Instruction::Run(run) if run.min > 0 => classes[run.class as usize],
                Instruction::Run(run) => classes[run.class as usize] | following,
                Instruction::Assert(Assertion::InputStart) if !may_be_at_start => Slots::NONE,
                Instruction::Assert(Assertion::InputEnd) => {
                    following & Slots::one(Guide::END_OF_INPUT)
                }
                Instruction::Assert(Assertion::LineEnd) => following & line_end,
                Instruction::Split {
                    preferred, other, ..
                } => at(preferred) | at(other),
                Instruction::Jump(target)
                | Instruction::Look {
                    negated: true,
                    next: target,
                } => at(target),
                Instruction::Look {
                    negated: false,
                    next,
                } => following & at(next),
                Instruction::ResetCounter(_)
                    if matches!(code[index + 1], Instruction::Count { min: 1.., .. }) =>
                {
                    sets[index + 3]
                }
                Instruction::Assert(_)
                | Instruction::Save(_)
                | Instruction::Clear { .. }
                | Instruction::ResetCounter(_)
                | Instruction::Increment(_)
                | Instruction::Count { .. }
                | Instruction::Progress { .. } => following,
                Instruction::ClassBackward(_)
                | Instruction::Reference { .. }
                | Instruction::LookEnd
                | Instruction::Match => Slots::ALL,
            };
            changed |= set != sets[index];
            sets[index] = set;
        }
    }
    sets
}

/// A set of the slots of a guide.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Slots([u64; Guide::SLOTS.div_ceil(64)]);

impl Slots {
    const NONE: Slots = Slots([0; _]);
    const ALL: Slots = Slots([u64::MAX; _]);

    fn one(slot: usize) -> Slots {
        let mut slots = Slots::NONE;
        slots.insert(slot);
        slots
    }

    fn of(set: &CharSet) -> Slots {
        let mut slots = if set.overlaps(0x100..=MAX_CODE_POINT) {
            Slots::one(Guide::WIDE)
        } else {
            Slots::NONE
        };
        for &(first, last) in set.ranges() {
            (first..=last.min(0xFF)).for_each(|code| slots.insert(code as usize));
        }
        slots
    }

    fn insert(&mut self, slot: usize) {
        self.0[slot / 64] |= 1 << (slot % 64);
    }

    fn bit(self, slot: usize) -> u8 {
        (self.0[slot / 64] >> (slot % 64)) as u8 & 1
    }
}

impl BitOr for Slots {
    type Output = Slots;

    fn bitor(self, other: Slots) -> Slots {
        Slots(array::from_fn(|word| self.0[word] | other.0[word]))
    }
}

impl BitAnd for Slots {
    type Output = Slots;

    fn bitand(self, other: Slots) -> Slots {
        Slots(array::from_fn(|word| self.0[word] & other.0[word]))
    }
}
