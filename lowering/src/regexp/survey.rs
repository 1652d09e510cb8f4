//! What the sweep must know of a program beforehand.

use tiderace_regexp::Regex;
use tiderace_regexp::program::{Instruction, Run};
use tiderace_runtime::tuning::regexp::MAX_COMPILED_SIZE;

/// Each level takes words of the frame.
pub(super) const MAX_NESTED_LOOKS: usize = 8;

pub(super) struct Survey {
    /// One for each instruction.
    pub at: Vec<Traits>,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Traits {
    /// It can be reached other than from the instruction before it.
    pub is_target: bool,
    /// It can be reached from a later instruction.
    pub is_loop_head: bool,
    /// From here the program is sure to reach the end of the match, or of the lookaround. So nothing
    /// that was pushed before is needed again.
    pub cannot_fail: bool,
    /// It assigns a register whose old value must come back on backtracking.
    pub needs_undo: bool,
}

impl Survey {
    /// None if the program has something for which there is no code.
    pub fn of(regex: &Regex, is_wide: bool) -> Option<Survey> {
        let program = regex.program();
        if !is_supported(&program.code, program.registers, is_wide) {
            return None;
        }
        let mut survey = Survey {
            at: vec![Traits::default(); program.code.len()],
        };
        survey.find_targets(&program.code);
        survey.find_infallible(&program.code);
        survey.find_undoing(&program.code, regex.group_count());
        Some(survey)
    }

    fn find_targets(&mut self, code: &[Instruction]) {
        for (pc, instruction) in code.iter().enumerate() {
            for target in targets(pc, instruction) {
                self.at[target].is_target |= target != pc + 1;
                self.at[target].is_loop_head |= target <= pc;
            }
        }
    }

    /// One backward sweep, in which a jump to a loop's head counts as one that may fail.
    fn find_infallible(&mut self, code: &[Instruction]) {
        for (pc, instruction) in code.iter().enumerate().rev() {
            let is_sure = |target: u32| self.at[target as usize].cannot_fail;
            self.at[pc].cannot_fail = match *instruction {
                Instruction::Match | Instruction::LookEnd => true,
                Instruction::Save(_)
                | Instruction::Clear { .. }
                | Instruction::Run(Run { min: 0, .. }) => is_sure(pc as u32 + 1),
                Instruction::Jump(target) => is_sure(target),
                Instruction::Split {
                    preferred, other, ..
                } => is_sure(preferred) || is_sure(other),
                _ => false,
            };
        }
    }

    /// An instruction that no jump passes over runs exactly once on the way to any match. What an
    /// abandoned way has left in its register is overwritten before anything but a reference can
    /// read it.
    fn find_undoing(&mut self, code: &[Instruction], group_count: usize) {
        let mut is_referenced = vec![false; group_count];
        // How many more jumps pass over each instruction than over the one before it.
        let mut changes = vec![0i32; code.len() + 1];
        for (pc, instruction) in code.iter().enumerate() {
            if let Instruction::Reference { group, .. } = *instruction {
                is_referenced[group as usize] = true;
            }
            for target in targets(pc, instruction) {
                changes[pc.min(target)] += 1;
                changes[pc.max(target)] -= 1;
            }
        }

        let mut jumps = 0;
        for (pc, instruction) in code.iter().enumerate() {
            jumps += changes[pc];
            let may_be_read = match *instruction {
                Instruction::Save(register) => {
                    jumps > 0 || is_referenced.get(register as usize / 2) == Some(&true)
                }
                _ => jumps > 0,
            };
            self.at[pc].needs_undo = may_be_read && !self.at[pc].cannot_fail;
        }
    }
}

fn targets(pc: usize, instruction: &Instruction) -> impl Iterator<Item = usize> {
    let targets = match *instruction {
        Instruction::Split {
            preferred, other, ..
        } => [Some(preferred), Some(other)],
        Instruction::Count { exit, .. } => [Some(exit), Some(pc as u32 + 2)],
        Instruction::Jump(target) | Instruction::Look { next: target, .. } => [Some(target), None],
        _ => [None, None],
    };
    targets.into_iter().flatten().map(|target| target as usize)
}

fn is_supported(code: &[Instruction], registers: u32, is_wide: bool) -> bool {
    let mut size = code.len() + registers as usize;
    let mut looks = 0;
    for instruction in code {
        match *instruction {
            Instruction::Reference { backward: true, .. } => return false,
            // Only Latin-1 has a table of cases.
            Instruction::Reference {
                ignore_case: true, ..
            } if is_wide => return false,
            Instruction::Look { .. } if looks == MAX_NESTED_LOOKS => return false,
            Instruction::Look { .. } => looks += 1,
            Instruction::LookEnd => looks -= 1,
            Instruction::Clear { first, end } => size += (end - first) as usize,
            _ => {}
        }
    }
    size <= MAX_COMPILED_SIZE
}
