//! Alternatives and loops.
//!
//! A choice pushes an entry only if both of its ways may begin with what comes next. The choices of
//! many alternatives form a chain, and one jump through a table enters that at the first
//! alternative that may match.

use std::ops::RangeInclusive;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32};
use tiderace_regexp::program::{Guide, Instruction, Slots};

use super::Compiler;
use super::flow::{FIRST, Facts};
use super::machine::Var;
use crate::quick::encoder::Encoder;

/// A few branches are quicker than a jump through a table.
const MIN_SPLITS_TO_DISPATCH: usize = 5;
/// The table has a byte for each slot.
const MAX_DISPATCH_TARGETS: usize = u8::MAX as usize;

#[derive(Clone, Copy)]
struct Split<'a> {
    pc: usize,
    preferred: usize,
    other: usize,
    guide: &'a Guide,
}

impl<'a, E: Encoder> Compiler<'a, E> {
    fn split_at(&self, pc: usize) -> Option<Split<'a>> {
        let Instruction::Split {
            preferred,
            other,
            guide,
        } = self.program.code[pc]
        else {
            return None;
        };
        Some(Split {
            pc,
            preferred: preferred as usize,
            other: other as usize,
            guide: &self.program.guides[guide as usize],
        })
    }

    /// Gives the instruction that the code falls through to, if it does.
    pub(super) fn split(&mut self, pc: usize) -> Option<usize> {
        let split = self.split_at(pc)?;
        let is_reached = match self.dispatched[pc] {
            Some(_) => self.arrivals[pc].is_some(),
            None => !self.dispatch(split),
        };
        let mut facts = None;
        if is_reached {
            self.leave_unless_preferred(split);
            facts = Some(self.facts);
        }
        if let Some((label, dispatched)) = self.dispatched[pc] {
            self.asm.bind(label);
            self.facts = facts.map_or(dispatched, |facts| self.merge(facts, dispatched));
        }
        self.keep_other_way(split);
        self.go_to(pc, split.preferred)
    }

    fn leave_unless_preferred(&mut self, split: Split<'a>) {
        let possible = self.facts.next;
        let wanted = split.guide.preferred;
        if possible.is_within(wanted) {
            return;
        }
        self.load_slot();
        let other = self.edge_to(split.other, self.facts.with_next(possible - wanted));
        self.jump_on_slot(wanted, possible, false, other);
        self.facts.next = possible & wanted;
    }

    /// Pushes an entry for the other way, if that may be needed.
    fn keep_other_way(&mut self, split: Split<'a>) {
        let possible = self.facts.next;
        let contested = possible & split.guide.other;
        if contested.is_empty() || self.survey.at[split.preferred].cannot_fail {
            return;
        }
        let uncontested = self.asm.new_label();
        if contested != possible {
            self.load_slot();
            self.jump_on_slot(contested, possible, false, uncontested);
        }

        let on_retry = Facts {
            fail: self.facts.fail,
            next: contested,
            has_slot: false,
        };
        let other = self.edge_to(split.other, on_retry);
        self.push(move |this| {
            this.asm.read(Var::Position, I32, Var::Top, FIRST);
            this.pop();
            this.poll();
            this.asm.jump(other);
        });
        self.asm.write(I32, Var::Top, FIRST, Var::Position);
        if contested != possible {
            self.asm.bind(uncontested);
            self.facts.fail = self.backtrack;
        }
    }

    /// The splits that follow one another as each one's other way, and that only a jump can reach.
    fn chain(&self, head: Split<'a>) -> Vec<Split<'a>> {
        let mut chain = vec![head];
        let mut last = head;
        while chain.len() < MAX_DISPATCH_TARGETS
            && last.other > last.pc
            && matches!(self.program.code[last.other - 1], Instruction::Jump(_))
            && !self.survey.at[last.other].is_loop_head
            && let Some(next) = self.split_at(last.other)
            && self.dispatched[next.pc].is_none()
        {
            chain.push(next);
            last = next;
        }
        chain
    }

    /// Jumps through a table, if `head` begins a long chain. Gives whether it does.
    fn dispatch(&mut self, head: Split<'a>) -> bool {
        let chain = self.chain(head);
        if chain.len() < MIN_SPLITS_TO_DISPATCH {
            return false;
        }
        self.load_slot();
        let mut table = [u8::MAX; Slots::COUNT];
        let mut labels = Vec::new();
        let mut remaining = self.facts.next;
        for split in &chain {
            let taken = remaining & split.guide.preferred;
            remaining = remaining - taken;
            for slot in taken.iter() {
                table[slot] = labels.len() as u8;
            }
            let label = self.asm.new_label();
            labels.push(label);
            self.dispatched[split.pc] = Some((label, self.facts.with_next(taken)));
        }

        let last = chain[chain.len() - 1];
        let default = self.edge_to(last.other, self.facts.with_next(remaining));
        let offset = self.tables.bytes(&table);
        self.asm.read_table(Var::Temp, I8, offset, Var::Unit);
        self.asm.switch_on(Var::Temp, &labels, default);
        true
    }

    pub(super) fn reset_counter(&mut self, pc: usize, counter: u32) {
        self.keep_register(pc, counter);
        self.asm.write_register(counter, 0);
    }

    pub(super) fn increment(&mut self, pc: usize, counter: u32) {
        self.keep_register(pc, counter);
        self.asm.read_register(Var::Temp, counter);
        self.asm.add(Var::Temp, 1);
        self.asm.write_register(counter, Var::Temp);
    }

    pub(super) fn count(
        &mut self,
        pc: usize,
        counter: u32,
        turns: RangeInclusive<u32>,
        exit: usize,
    ) {
        let (min, max) = turns.into_inner();
        let exit = self.edge_to(exit, self.facts);
        let body = self.edge_to(pc + 2, self.facts);
        self.asm.read_register(Var::Temp, counter);
        self.asm.jump_if_32(Var::Temp, IntCC::Equal, max, exit);
        self.asm
            .jump_if_32(Var::Temp, IntCC::UnsignedLessThan, min, body);
    }

    pub(super) fn progress(&mut self, mark: u32, counter: u32, min: u32) {
        let is_required = self.asm.new_label();
        if min > 0 {
            self.asm.read_register(Var::Temp, counter);
            self.asm
                .jump_if_32(Var::Temp, IntCC::UnsignedLessThan, min, is_required);
        }
        self.asm.read_register(Var::Temp, mark);
        self.asm
            .jump_if(Var::Temp, IntCC::Equal, Var::Position, self.facts.fail);
        self.asm.bind(is_required);
    }
}
