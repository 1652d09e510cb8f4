//! The ways from one instruction to another: jumps, with what is known along them, and the
//! backtrack stack.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I64};
use tiderace_regexp::StackEntry;
use tiderace_regexp::program::Slots;

use super::Compiler;
use super::machine::{Local, Var};
use crate::quick::encoder::{Encoder, Label};

/// The offsets of an entry's parts. The two numbers have 32 bits each.
const HANDLER: usize = 0;
pub(super) const FIRST: usize = 8;
pub(super) const SECOND: usize = 12;

/// What holds at a point of the code.
#[derive(Clone, Copy)]
pub(super) struct Facts {
    /// Where to go to fail: the handler of the top entry, if that is known.
    pub fail: Label,
    /// What may come next in the input.
    pub next: Slots,
    /// `Var::Unit` holds the slot of what comes next.
    pub has_slot: bool,
}

impl Facts {
    /// Knows nothing of the input.
    pub fn unknown(fail: Label, is_wide: bool) -> Facts {
        let next = if is_wide {
            Slots::ALL
        } else {
            Slots::ALL - Slots::one(Slots::WIDE)
        };
        Facts {
            fail,
            next,
            has_slot: false,
        }
    }

    pub fn with_next(self, next: Slots) -> Facts {
        Facts { next, ..self }
    }
}

impl<'a, E: Encoder> Compiler<'a, E> {
    /// Begins the code of an instruction.
    pub(super) fn arrive(&mut self, pc: usize, falls_through: bool) {
        let unknown = Facts::unknown(self.backtrack, self.asm.is_wide);
        let traits = self.survey.at[pc];
        if traits.is_loop_head {
            self.asm.bind(Label(pc as u32));
            self.facts = unknown;
            self.poll();
            let is_over = IntCC::UnsignedGreaterThan;
            self.asm
                .jump_if(Var::Top, is_over, Local::StackLimit, self.stack_exhausted);
        } else if traits.is_target || !falls_through {
            if falls_through {
                self.edge_to(pc, self.facts);
            }
            self.asm.bind(Label(pc as u32));
            self.facts = self.arrivals[pc].unwrap_or(unknown);
        }
    }

    /// The label for a jump to an instruction, along which `facts` hold.
    pub(super) fn edge_to(&mut self, pc: usize, facts: Facts) -> Label {
        let merged = self.arrivals[pc].map_or(facts, |other| self.merge(facts, other));
        self.arrivals[pc] = Some(merged);
        Label(pc as u32)
    }

    pub(super) fn merge(&self, a: Facts, b: Facts) -> Facts {
        Facts {
            fail: if a.fail == b.fail {
                a.fail
            } else {
                self.backtrack
            },
            next: a.next | b.next,
            has_slot: a.has_slot && b.has_slot,
        }
    }

    /// Ends the instruction at `pc`. Gives `target` if the code falls through to it.
    pub(super) fn go_to(&mut self, pc: usize, target: usize) -> Option<usize> {
        if target == pc + 1 {
            return Some(target);
        }
        let label = self.edge_to(target, self.facts);
        self.asm.jump(label);
        None
    }

    /// The position has moved.
    pub(super) fn forget_input(&mut self) {
        self.facts = Facts::unknown(self.facts.fail, self.asm.is_wide);
    }

    /// Has `emit` run after the sweep. Its code starts at the label that this gives.
    pub(super) fn defer(&mut self, emit: impl FnOnce(&mut Self) + 'a) -> Label {
        let label = self.asm.new_label();
        self.deferred.push(Box::new(move |this| {
            this.asm.bind(label);
            emit(this);
        }));
        label
    }

    /// Pushes an entry, whose numbers the caller writes and `handler` reads before it pops.
    pub(super) fn push(&mut self, handler: impl FnOnce(&mut Self) + 'a) {
        let handler = self.defer(handler);
        self.pushes += 1;
        self.asm.add(Var::Top, size_of::<StackEntry>());
        self.set_handler(handler);
    }

    /// Makes `handler` that of the top entry.
    pub(super) fn set_handler(&mut self, handler: Label) {
        let temp = self.asm.register(Var::Temp);
        self.asm.load_address(temp, handler);
        self.asm.write(I64, Var::Top, HANDLER, Var::Temp);
        self.facts.fail = handler;
    }

    pub(super) fn pop(&mut self) {
        self.asm.subtract(Var::Top, size_of::<StackEntry>());
    }

    pub(super) fn jump_to_handler(&mut self) {
        self.asm.read(Var::Temp, I64, Var::Top, HANDLER);
        let temp = self.asm.register(Var::Temp);
        self.asm.jump_to_address(temp);
    }

    /// Each jump of its own lets the processor predict more than the shared one would.
    pub(super) fn fail_to(&mut self, fail: Label) {
        if fail == self.backtrack {
            self.jump_to_handler();
        } else {
            self.asm.jump(fail);
        }
    }

    pub(super) fn poll(&mut self) {
        self.asm.read(Var::Temp, I8, Var::Interrupt, 0);
        self.asm
            .jump_if_32(Var::Temp, IntCC::NotEqual, 0, self.interrupted);
    }
}
