//! Captures, references to them, and lookarounds.

use std::ops::Range;

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I32, I64};
use tiderace_regexp::program::{Instruction, UNSET, canonicalize};

use super::Compiler;
use super::flow::{FIRST, Facts};
use super::machine::{Local, Var, register_offset};
use crate::quick::encoder::Encoder;
use crate::quick::instruction::IntOp;

/// Both registers of a group that has not matched.
const UNSET_GROUP: usize = (UNSET as usize) << 32 | UNSET as usize;

pub(super) struct OpenLook {
    negated: bool,
    /// What held where it began.
    before: Facts,
    /// The registers of the groups inside it, which are all unset where it begins.
    captures: Range<u32>,
}

/// Registers.
impl<E: Encoder> Compiler<'_, E> {
    pub(super) fn clear(&mut self, pc: usize, registers: Range<u32>) {
        if self.survey.at[pc].needs_undo {
            for first in registers.clone().step_by(2) {
                self.push_undo(I64, first);
            }
        }
        self.unset(registers);
    }

    /// `registers` are those of whole groups.
    pub(super) fn unset(&mut self, registers: Range<u32>) {
        for first in registers.step_by(2) {
            let offset = register_offset(first);
            self.asm.write(I64, Var::Registers, offset, UNSET_GROUP);
        }
    }

    /// Precedes an assignment by the instruction at `pc`.
    pub(super) fn keep_register(&mut self, pc: usize, register: u32) {
        if self.survey.at[pc].needs_undo {
            self.push_undo(I32, register);
        }
    }

    /// Pushes an entry that restores as many registers as `ty` holds.
    fn push_undo(&mut self, ty: Type, first: u32) {
        let offset = register_offset(first);
        let fail = self.facts.fail;
        self.push(move |this| {
            this.asm.read(Var::Temp, ty, Var::Top, FIRST);
            this.asm.write(ty, Var::Registers, offset, Var::Temp);
            this.pop();
            this.fail_to(fail);
        });
        self.asm.read(Var::Temp, ty, Var::Registers, offset);
        self.asm.write(ty, Var::Top, FIRST, Var::Temp);
    }

    pub(super) fn reference(&mut self, group: u32, ignore_case: bool) {
        let (from, end) = (Var::Spare, Var::Count);
        let unicode = self.program.unicode;
        let cases = ignore_case.then(|| {
            let canonical = (0..=0xFF).map(|code| canonicalize(code, unicode));
            self.tables.numbers(canonical.collect())
        });
        self.forget_input();
        let fail = self.facts.fail;
        let asm = &mut self.asm;
        let next = asm.new_label();
        let done = asm.new_label();

        asm.read_register(from, 2 * group);
        asm.read_register(end, 2 * group + 1);
        asm.jump_if_32(end, IntCC::Equal, UNSET, done);
        // This also holds for a start that is unset.
        asm.jump_if(from, IntCC::UnsignedGreaterThanOrEqual, end, done);
        asm.compute(Var::Temp, IntOp::Subtract, end, from);
        asm.add(Var::Temp, Var::Position);
        asm.jump_if(Var::Temp, IntCC::UnsignedGreaterThan, Var::Length, fail);

        asm.bind(next);
        for (unit, position) in [(Var::Unit, Var::Position), (Var::Temp, from)] {
            asm.read_unit(unit, position, 0);
            asm.add(position, 1);
            if let Some(cases) = cases {
                asm.read_table(unit, I32, cases, unit);
            }
        }
        asm.jump_if(Var::Unit, IntCC::NotEqual, Var::Temp, fail);
        asm.jump_if(from, IntCC::NotEqual, end, next);
        if unicode && asm.is_wide {
            self.jump_if_inside_pair(fail);
        }
        self.asm.bind(done);
    }
}

/// Lookarounds. Nothing backtracks into one that has ended, so each level of nesting needs only one
/// place for what it must remember.
impl<E: Encoder> Compiler<'_, E> {
    pub(super) fn begin_look(&mut self, pc: usize, negated: bool, next: usize) {
        let depth = self.looks.len();
        self.asm
            .set_local(Local::LookPosition(depth), Var::Position);
        self.asm.set_local(Local::LookTop(depth), Var::Top);
        let before = Facts {
            has_slot: false,
            ..self.facts
        };
        self.looks.push(OpenLook {
            negated,
            before,
            captures: self.captures_in(pc..next),
        });
        if negated {
            let next = self.edge_to(next, before);
            self.push(move |this| {
                this.return_to_look(depth);
                this.asm.jump(next);
            });
        }
    }

    /// Gives the instruction that the code falls through to, if it does.
    pub(super) fn end_look(&mut self, pc: usize) -> Option<usize> {
        let look = self.looks.pop().expect("a lookaround has begun");
        self.return_to_look(self.looks.len());
        self.facts = look.before;
        let fail = look.before.fail;
        if look.negated {
            self.unset(look.captures);
            self.fail_to(fail);
            return None;
        }
        // The entries that would have unset its groups are gone.
        if !look.captures.is_empty() && !self.survey.at[pc + 1].cannot_fail {
            self.push(move |this| {
                this.unset(look.captures);
                this.pop();
                this.fail_to(fail);
            });
        }
        Some(pc + 1)
    }

    /// Goes back to where the lookaround began, and drops all that it has pushed.
    fn return_to_look(&mut self, depth: usize) {
        self.asm.set(Var::Position, Local::LookPosition(depth));
        self.asm.set(Var::Top, Local::LookTop(depth));
        self.poll();
    }

    fn captures_in(&self, instructions: Range<usize>) -> Range<u32> {
        let capture_count = 2 * self.regex.group_count() as u32;
        let saved = self.program.code[instructions]
            .iter()
            .filter_map(|instruction| match *instruction {
                Instruction::Save(register) if register < capture_count => Some(register),
                _ => None,
            });
        let first = saved.clone().min();
        first
            .zip(saved.max())
            .map_or(0..0, |(first, last)| first..last + 1)
    }
}
