//! Works out, for each instruction, what may come next in the input if the program is to match from
//! there.
//!
//! With that, most choices are settled by one table look-up and leave nothing to backtrack to. The
//! sets may be too large but never too small.

use rustc_hash::FxHashMap;

use crate::char_set::CharSet;
use crate::node::Assertion;
use crate::program::{Appetite, Guide, Instruction, Program};
use crate::slots::Slots;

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
            program.guides.push(Guide::new(preferred, other));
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
    Guide::new(next[0], later)
}

/// A backward flow analysis, repeated until the back edges of loops add nothing.
fn predict(code: &[Instruction], classes: &[Slots], may_be_at_start: bool) -> Vec<Slots> {
    let line_end = Slots::of(&CharSet::line_terminators()) | Slots::one(Slots::END_OF_INPUT);
    let mut sets = vec![Slots::NONE; code.len() + 1];
    let mut changed = true;
    while changed {
        changed = false;
        for (index, instruction) in code.iter().enumerate().rev() {
            let (following, at) = (sets[index + 1], |target: u32| sets[target as usize]);
            let set = match *instruction {
                Instruction::Unit(unit) => Slots::of_unit(unit),
                Instruction::Class(class) => classes[class as usize],
                Instruction::Run(run) if run.min > 0 => classes[run.class as usize],
                Instruction::Run(run) => classes[run.class as usize] | following,
                Instruction::Assert(Assertion::InputStart) if !may_be_at_start => Slots::NONE,
                Instruction::Assert(Assertion::InputEnd) => {
                    following & Slots::one(Slots::END_OF_INPUT)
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
