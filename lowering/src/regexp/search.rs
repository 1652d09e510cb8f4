//! The way into the code, the loop that finds each start, and the ways out.

use std::mem::offset_of;

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I64;
use tiderace_regexp::Outcome;
use tiderace_regexp::program::Slots;

use super::flow::Facts;
use super::machine::{Local, Var};
use super::{Compiler, PatternArguments};
use crate::quick::encoder::{Encoder, Label};

impl<E: Encoder> Compiler<'_, E> {
    /// Emits all that comes before the first instruction, and gives the size of the frame.
    pub(super) fn enter(&mut self) -> usize {
        let frame_bytes = self.asm.begin();
        self.take_arguments();
        self.unset(2..2 * self.regex.group_count() as u32);

        let scan = self.asm.new_label();
        let next_start = self.defer(move |this| this.leave_attempt(scan));
        self.set_handler(next_start);

        let attempt = self.asm.new_label();
        let first = self.regex.first_slots();
        let possible = self.facts.next;
        let only_at_start = (first.preferred - first.other) & possible;
        if !only_at_start.is_empty() {
            self.asm.jump_if(Var::Position, IntCC::NotEqual, 0, scan);
            self.load_slot();
            self.jump_on_slot(first.preferred, possible, true, attempt);
        }
        self.scan(scan, attempt);

        self.asm.bind(attempt);
        self.asm.set_local(Local::Start, Var::Position);
        self.facts = Facts {
            fail: next_start,
            next: (first.preferred | first.other) & possible,
            has_slot: true,
        };
        if self.program.unicode && self.asm.is_wide {
            let inside_pair = self.defer(move |this| {
                this.asm.add(Var::Position, 1);
                this.asm.jump(scan);
            });
            self.jump_if_inside_pair(inside_pair);
        }
        frame_bytes
    }

    fn take_arguments(&mut self) {
        let asm = &mut self.asm;
        let arguments = Var::Tables;
        let last_start = offset_of!(PatternArguments, last_start);
        asm.read(Var::Count, I64, arguments, last_start);
        asm.set_local(Local::LastStart, Var::Count);
        asm.add(Var::Count, 1);
        asm.clamp(Var::Count, Var::Length);
        asm.set_local(Local::ScanEnd, Var::Count);

        let stack_limit = offset_of!(PatternArguments, stack_limit);
        asm.read(Var::Temp, I64, arguments, stack_limit);
        asm.set_local(Local::StackLimit, Var::Temp);
        let interrupt = offset_of!(PatternArguments, interrupt);
        asm.read(Var::Interrupt, I64, arguments, interrupt);
        let tables = offset_of!(PatternArguments, tables);
        asm.read(Var::Tables, I64, arguments, tables);
    }

    /// Moves to the next start whose slot may begin a match, and falls through with that slot.
    fn scan(&mut self, scan: Label, attempt: Label) {
        let wanted = self.regex.first_slots().other;
        let past_units = self.defer(move |this| {
            if wanted.contains(Slots::END_OF_INPUT) {
                this.asm.set(Var::Unit, Slots::END_OF_INPUT);
                let is_allowed = IntCC::UnsignedLessThanOrEqual;
                this.asm
                    .jump_if(Var::Position, is_allowed, Local::LastStart, attempt);
            }
            // The end of the input may be the last start, and has to be passed too.
            let is_passed = this.asm.new_label();
            let is_beyond = IntCC::UnsignedGreaterThan;
            this.asm
                .jump_if(Var::Position, is_beyond, Local::LastStart, is_passed);
            this.asm.add(Var::Position, 1);
            this.asm.bind(is_passed);
            this.asm.return_value(Var::Position);
        });

        let next = self.asm.new_label();
        self.asm.bind(scan);
        self.asm.set(Var::Count, Local::ScanEnd);
        self.asm.subtract(Var::Position, 1);
        self.asm.bind(next);
        self.asm.add(Var::Position, 1);
        let is_past = IntCC::UnsignedGreaterThanOrEqual;
        self.asm
            .jump_if(Var::Position, is_past, Var::Count, past_units);
        self.load_slot_of_unit();
        let possible = self.any_slot() - Slots::one(Slots::END_OF_INPUT);
        self.jump_on_slot(wanted, possible, false, next);
    }

    /// The handler of the bottom entry, which stays on the stack.
    fn leave_attempt(&mut self, scan: Label) {
        self.poll();
        self.asm.set(Var::Position, Local::Start);
        if let Some(class) = self.regex.leading_run() {
            self.skip_members(class);
        }
        self.asm.add(Var::Position, 1);
        self.asm.jump(scan);
    }

    pub(super) fn succeed(&mut self) {
        self.asm.set(Var::Temp, Local::Start);
        self.asm.write_register(0, Var::Temp);
        self.asm.write_register(1, Var::Position);
        self.asm.return_value(Outcome::MATCHED.0);
    }

    pub(super) fn exits(&mut self) {
        self.asm.bind(self.backtrack);
        self.jump_to_handler();
        self.asm.bind(self.interrupted);
        self.asm.return_value(Outcome::INTERRUPTED.0);
        self.asm.bind(self.stack_exhausted);
        self.asm.return_value(Outcome::STACK_EXHAUSTED.0);
    }
}
