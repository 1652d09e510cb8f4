//! The backtracking matcher. It never recurses: all that it may return to is on one bounded stack.

use std::ops::Range;

use crate::input::{Unit, splits_pair, step};
use crate::node::Assertion;
use crate::program::{Appetite, Guide, Instruction, Program, Run, UNSET};
use crate::scratch::{Abort, Captures, Scratch};
use crate::{Regex, case};

/// How many backtracks and characters read again lie between two polls for an interrupt.
pub const WORK_PER_POLL: usize = 1 << 14;

/// What to do when the path that is being tried fails.
#[derive(Clone, Copy)]
pub(crate) enum Backtrack {
    Retry {
        pc: u32,
        position: u32,
    },
    Restore {
        register: u32,
        value: u32,
    },
    /// The greedy run at `pc` ended at `position`, and may give back characters down to `floor`.
    Shrink {
        pc: u32,
        position: u32,
        floor: u32,
    },
    /// The lazy run at `pc` ended at `position`, and may take `allowance` more characters.
    Extend {
        pc: u32,
        position: u32,
        allowance: u32,
    },
    /// A lookaround is being tried at `position`.
    Look {
        next: u32,
        position: u32,
        negated: bool,
    },
}

pub(crate) struct Matcher<'a, U> {
    program: &'a Program,
    input: &'a [U],
    registers: &'a mut [u32],
    stack: &'a mut Vec<Backtrack>,
    stack_limit: usize,
    work: &'a mut usize,
    /// A register was assigned while there was nothing to backtrack to, and so without a note of
    /// its old value.
    is_dirty: bool,
    interrupted: &'a dyn Fn() -> bool,
}

impl<'a, U: Unit> Matcher<'a, U> {
    #[inline]
    pub fn new(
        regex: &'a Regex,
        input: &'a [U],
        scratch: &'a mut Scratch,
        interrupted: &'a dyn Fn() -> bool,
    ) -> Self {
        let Scratch {
            registers,
            stack,
            stack_limit,
            work,
            ..
        } = scratch;
        registers.clear();
        registers.resize(regex.program.registers as usize, UNSET);
        stack.clear();
        Matcher {
            program: &regex.program,
            input,
            registers,
            stack,
            stack_limit: *stack_limit,
            work,
            is_dirty: false,
            interrupted,
        }
    }

    /// Tries to match at `start`. A failure leaves the registers and the stack as they were.
    #[inline(always)]
    pub fn attempt(&mut self, start: usize) -> Result<bool, Abort> {
        let (program, input) = (self.program, self.input);
        let (mut pc, mut position) = (0, start);
        loop {
            // Groups stand between most other instructions, and a test is cheaper than a dispatch.
            while let Instruction::Save(register) = program.code[pc as usize] {
                self.assign(register, position as u32)?;
                pc += 1;
            }
            // Each arm gives the position at which to go on, or `None` to backtrack.
            let instruction = &program.code[pc as usize];
            pc += 1;
            let outcome = match *instruction {
                Instruction::Unit(mut unit) => loop {
                    if input
                        .get(position)
                        .is_none_or(|found| found.code() != u32::from(unit))
                    {
                        break None;
                    }
                    position += 1;
                    let Instruction::Unit(next) = program.code[pc as usize] else {
                        break Some(position);
                    };
                    (unit, pc) = (next, pc + 1);
                },
                Instruction::Class(class) => {
                    program.classes[class as usize].step(input, position, false)
                }
                Instruction::ClassBackward(class) => {
                    program.classes[class as usize].step(input, position, true)
                }
                Instruction::Run(ref run) => self.run(run, pc - 1, position)?,
                Instruction::Assert(assertion) => {
                    holds(assertion, input, position).then_some(position)
                }
                Instruction::Reference {
                    group,
                    ignore_case,
                    backward,
                } => self.reference(group, ignore_case, backward, position)?,
                Instruction::Split {
                    preferred,
                    other,
                    guide,
                } => {
                    let ways = program.guides[guide as usize].ways(input, position);
                    if ways == Guide::PREFERRED | Guide::OTHER {
                        self.push(Backtrack::Retry {
                            pc: other,
                            position: position as u32,
                        })?;
                    }
                    pc = if ways == Guide::OTHER {
                        other
                    } else {
                        preferred
                    };
                    (ways != 0).then_some(position)
                }
                Instruction::Jump(target) => {
                    pc = target;
                    continue;
                }
                Instruction::Save(_) => unreachable!("it has been passed"),
                Instruction::Clear { first, end } => {
                    self.clear(first..end)?;
                    continue;
                }
                Instruction::ResetCounter(counter) => {
                    self.assign(counter, 0)?;
                    continue;
                }
                Instruction::Increment(counter) => {
                    // A required turn may match nothing, so the distance does not bound these.
                    self.charge(1)?;
                    self.assign(counter, self.registers[counter as usize] + 1)?;
                    continue;
                }
                Instruction::Count {
                    counter,
                    min,
                    max,
                    exit,
                } => {
                    let count = self.registers[counter as usize];
                    pc = if count == max {
                        exit
                    } else {
                        pc + u32::from(count < min)
                    };
                    continue;
                }
                Instruction::Progress { mark, counter, min } => {
                    let moved = self.registers[mark as usize] as usize != position;
                    (moved || self.registers[counter as usize] < min).then_some(position)
                }
                Instruction::Look { negated, next } => {
                    self.push(Backtrack::Look {
                        next,
                        position: position as u32,
                        negated,
                    })?;
                    continue;
                }
                Instruction::LookEnd => self.end_look(position)?,
                Instruction::Match => {
                    self.registers[..2].copy_from_slice(&[start as u32, position as u32]);
                    *self.work += position - start;
                    return Ok(true);
                }
            };
            if let Some(next) = outcome {
                position = next;
                continue;
            }
            let resumed = self.backtrack();
            self.charge(1 + position.abs_diff(resumed.map_or(start, |(_, earlier)| earlier)))?;
            let Some(resumed) = resumed else {
                if std::mem::take(&mut self.is_dirty) {
                    self.registers.fill(UNSET);
                    self.charge(self.registers.len())?;
                }
                return Ok(false);
            };
            (pc, position) = resumed;
        }
    }

    /// Unwinds to the latest choice that has a way left, and returns its instruction and position.
    #[inline(always)]
    fn backtrack(&mut self) -> Option<(u32, usize)> {
        loop {
            // An entry that is pushed here takes the place of the one just popped.
            match self.stack.pop()? {
                Backtrack::Retry { pc, position }
                | Backtrack::Look {
                    next: pc,
                    position,
                    negated: true,
                } => {
                    return Some((pc, position as usize));
                }
                Backtrack::Restore { register, value } => self.registers[register as usize] = value,
                Backtrack::Shrink {
                    pc,
                    position,
                    floor,
                } => {
                    if let Some(end) =
                        self.shrink(self.run_at(pc), pc, position as usize - 1, floor as usize)
                    {
                        return Some((pc + 1, end));
                    }
                }
                Backtrack::Extend {
                    pc,
                    position,
                    allowance,
                } => {
                    let run = self.run_at(pc);
                    if let Some(next) = self.program.classes[run.class as usize].step(
                        self.input,
                        position as usize,
                        false,
                    ) && let Some(end) = self.extend(run, pc, next, allowance - 1)
                    {
                        return Some((pc + 1, end));
                    }
                }
                Backtrack::Look { negated: false, .. } => {}
            }
        }
    }

    fn run_at(&self, pc: u32) -> &'a Run {
        match &self.program.code[pc as usize] {
            Instruction::Run(run) => run,
            _ => unreachable!("only a run leaves this entry"),
        }
    }

    #[inline(always)]
    fn run(&mut self, run: &Run, pc: u32, start: usize) -> Result<Option<usize>, Abort> {
        let class = &self.program.classes[run.class as usize];
        let (end, count) = class.span(
            self.input,
            start,
            if run.appetite == Appetite::Lazy {
                run.min
            } else {
                run.max
            },
        );
        *self.work += count;
        if count < run.min as usize {
            return Ok(None);
        }
        if run.appetite == Appetite::Possessive {
            return Ok(Some(end));
        }
        self.check_room()?;
        if run.appetite == Appetite::Lazy {
            return Ok(self.extend(run, pc, end, run.max - run.min));
        }
        let floor = match class.decodes(self.input) {
            true => class.span(self.input, start, run.min).0,
            false => start + run.min as usize,
        };
        Ok(self.shrink(run, pc, end, floor))
    }

    /// Ends a greedy run at the last position in `floor..=end` at which the rest may match.
    #[inline(always)]
    fn shrink(&mut self, run: &Run, pc: u32, mut end: usize, floor: usize) -> Option<usize> {
        let (guide, input) = (&self.program.guides[run.guide as usize], self.input);
        while guide.ways(input, end) == 0 || splits_pair(input, end) && self.program.unicode {
            if end == floor {
                return None;
            }
            end -= 1;
        }
        if end > floor {
            self.stack.push(Backtrack::Shrink {
                pc,
                position: end as u32,
                floor: floor as u32,
            });
        }
        Some(end)
    }

    /// Ends a lazy run at the first position from `end` on at which the rest may match.
    #[inline(always)]
    fn extend(&mut self, run: &Run, pc: u32, mut end: usize, mut allowance: u32) -> Option<usize> {
        let (guide, class) = (
            &self.program.guides[run.guide as usize],
            &self.program.classes[run.class as usize],
        );
        while guide.ways(self.input, end) == 0 {
            allowance = allowance.checked_sub(1)?;
            end = class.step(self.input, end, false)?;
            *self.work += 1;
        }
        if allowance > 0 {
            self.stack.push(Backtrack::Extend {
                pc,
                position: end as u32,
                allowance,
            });
        }
        Some(end)
    }

    /// Forgets the choices inside the lookaround whose body has matched, but not how to undo its
    /// assignments.
    fn end_look(&mut self, end: usize) -> Result<Option<usize>, Abort> {
        let opening = self
            .stack
            .iter()
            .enumerate()
            .rev()
            .find_map(|(index, entry)| match *entry {
                Backtrack::Look {
                    position, negated, ..
                } => Some((index, position as usize, negated)),
                _ => None,
            });
        let (base, start, negated) = opening.expect("a lookaround's entry outlives its body");
        self.charge(self.stack.len() - base + start.abs_diff(end))?;
        self.stack
            .extract_if(base.., |entry| !matches!(entry, Backtrack::Restore { .. }))
            .for_each(drop);
        Ok((!negated).then_some(start))
    }

    fn reference(
        &mut self,
        group: u32,
        fold: bool,
        backward: bool,
        position: usize,
    ) -> Result<Option<usize>, Abort> {
        let Some(captured) = Captures(self.registers).get(group as usize) else {
            return Ok(Some(position));
        };
        self.charge(captured.len())?;
        let (input, unicode) = (self.input, self.program.unicode);
        let far = if backward {
            position.wrapping_sub(captured.len())
        } else {
            position + captured.len()
        };
        let Some(found) = input.get(if backward {
            far..position
        } else {
            position..far
        }) else {
            return Ok(None);
        };
        let same = *found == input[captured.clone()]
            || fold && same_but_for_case(found, &input[captured], unicode);
        Ok((same && !(unicode && splits_pair(input, far))).then_some(far))
    }

    fn clear(&mut self, registers: Range<u32>) -> Result<(), Abort> {
        *self.work += registers.len();
        for register in registers {
            if self.registers[register as usize] != UNSET {
                self.assign(register, UNSET)?;
            }
        }
        self.charge(0)
    }

    #[inline(always)]
    fn assign(&mut self, register: u32, value: u32) -> Result<(), Abort> {
        let value = std::mem::replace(&mut self.registers[register as usize], value);
        if self.stack.is_empty() {
            self.is_dirty = true;
            return Ok(());
        }
        self.push(Backtrack::Restore { register, value })
    }

    #[inline(always)]
    fn push(&mut self, entry: Backtrack) -> Result<(), Abort> {
        self.check_room()?;
        self.stack.push(entry);
        Ok(())
    }

    #[inline(always)]
    fn check_room(&self) -> Result<(), Abort> {
        if self.stack.len() < self.stack_limit {
            Ok(())
        } else {
            Err(Abort::StackExhausted)
        }
    }

    /// Called wherever the position moves back, since the work in between is bounded by the
    /// distance.
    #[inline(always)]
    fn charge(&mut self, work: usize) -> Result<(), Abort> {
        *self.work += work;
        if *self.work >= WORK_PER_POLL {
            *self.work = 0;
            if (self.interrupted)() {
                return Err(Abort::Interrupted);
            }
        }
        Ok(())
    }
}

#[inline(always)]
fn holds<U: Unit>(assertion: Assertion, input: &[U], position: usize) -> bool {
    let code_at = |index: usize| input.get(index).map(|unit| unit.code());
    let ends_line = |index| matches!(code_at(index), None | Some(0x0A | 0x0D | 0x2028 | 0x2029));
    match assertion {
        Assertion::InputStart => position == 0,
        Assertion::InputEnd => position == input.len(),
        Assertion::LineStart => ends_line(position.wrapping_sub(1)),
        Assertion::LineEnd => ends_line(position),
        Assertion::WordBoundary { negated, folded } => {
            let in_word = |index| match code_at(index) {
                Some(code @ ..0x80) => {
                    (code as u8).is_ascii_alphanumeric() || code == u32::from(b'_')
                }
                Some(0x17F | 0x212A) => folded,
                _ => false,
            };
            (in_word(position.wrapping_sub(1)) != in_word(position)) != negated
        }
    }
}

/// Compares texts of one length.
fn same_but_for_case<U: Unit>(a: &[U], b: &[U], unicode: bool) -> bool {
    let canonical = |text, index| {
        step(text, index, false, unicode).map(|(code, _)| case::canonicalize(code, unicode))
    };
    (0..a.len())
        .all(|index| unicode && splits_pair(a, index) || canonical(a, index) == canonical(b, index))
}
