//! Members of a class: one in either direction, or a run of them.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::I32;
use tiderace_regexp::StackEntry;
use tiderace_regexp::program::{Appetite, Class, Run, Slots, UNBOUNDED};

use super::Compiler;
use super::flow::{FIRST, SECOND};
use super::machine::Var;
use super::sets::Pairs;
use crate::quick::encoder::{Encoder, Label};

impl<'a, E: Encoder> Compiler<'a, E> {
    /// Whether a member of the class may be two units of the input.
    pub(super) fn decodes(&self, class: u32) -> bool {
        self.pairs(self.class(class), Pairs::Forward) != Pairs::Ignored
    }

    fn class(&self, class: u32) -> &'a Class {
        &self.program.classes[class as usize]
    }

    fn pairs(&self, class: &Class, direction: Pairs) -> Pairs {
        if self.asm.is_wide && class.by_code_point {
            direction
        } else {
            Pairs::Ignored
        }
    }

    /// Consumes a member, or goes to `otherwise` without moving.
    pub(super) fn step(&mut self, class: u32, otherwise: Label) {
        let class = self.class(class);
        if !self.is_known_next(Slots::of(&class.set)) {
            self.jump_if_at_end(0, otherwise);
            self.asm.read_unit(Var::Unit, Var::Position, 0);
            let pairs = self.pairs(class, Pairs::Forward);
            self.jump_on_unit(&class.set, pairs, false, otherwise);
        }
        self.asm.add(Var::Position, 1);
        self.forget_input();
    }

    pub(super) fn step_backward(&mut self, class: u32) {
        let class = self.class(class);
        let fail = self.facts.fail;
        self.asm.jump_if(Var::Position, IntCC::Equal, 0, fail);
        self.asm.read_unit(Var::Unit, Var::Position, -1);
        let pairs = self.pairs(class, Pairs::Backward);
        self.jump_on_unit(&class.set, pairs, false, fail);
        self.asm.subtract(Var::Position, 1);
        self.forget_input();
    }

    /// Consumes as many members as there are.
    pub(super) fn skip_members(&mut self, class: &Class) {
        self.forget_input();
        let is_everything = if self.asm.is_wide {
            class.set.complement().ranges().is_empty()
        } else {
            Slots::LATIN1.is_within(Slots::of(&class.set))
        };
        if is_everything {
            return self.asm.set(Var::Position, Var::Length);
        }
        let next = self.asm.new_label();
        let done = self.asm.new_label();
        self.asm.subtract(Var::Position, 1);
        self.asm.bind(next);
        self.asm.add(Var::Position, 1);
        self.jump_if_at_end(0, done);
        self.asm.read_unit(Var::Unit, Var::Position, 0);
        let pairs = self.pairs(class, Pairs::Forward);
        self.jump_on_unit(&class.set, pairs, true, next);
        self.asm.bind(done);
    }

    /// Consumes `count` members, or goes to `otherwise` after fewer. It may use `Var::Count`.
    fn steps(&mut self, class: u32, count: u32, otherwise: Label) {
        match count {
            0 => {}
            1 => self.step(class, otherwise),
            _ => {
                let next = self.asm.new_label();
                self.forget_input();
                self.asm.set(Var::Count, count as usize);
                self.asm.bind(next);
                self.step(class, otherwise);
                self.asm.subtract(Var::Count, 1);
                self.asm.jump_if(Var::Count, IntCC::NotEqual, 0, next);
            }
        }
    }

    pub(super) fn run(&mut self, pc: usize, run: Run) {
        self.steps(run.class, run.min, self.facts.fail);
        if run.min == run.max {
            return;
        }
        let rest_cannot_fail = self.survey.at[pc + 1].cannot_fail;
        match run.appetite {
            Appetite::Lazy if rest_cannot_fail => {}
            Appetite::Lazy => self.lazy(run),
            Appetite::Greedy if !rest_cannot_fail => self.greedy(run),
            Appetite::Greedy | Appetite::Possessive => self.take_optional(run),
        }
    }

    fn take_optional(&mut self, run: Run) {
        if run.max == UNBOUNDED {
            return self.skip_members(self.class(run.class));
        }
        let done = self.asm.new_label();
        self.steps(run.class, run.max - run.min, done);
        self.asm.bind(done);
    }

    /// The entry holds where the run has ended, and the least position at which it may.
    fn greedy(&mut self, run: Run) {
        let shrink = self.asm.new_label();
        let check = self.asm.new_label();
        let fail = self.facts.fail;
        // It is written into the entry that is about to be pushed, since a bounded run needs
        // `Var::Count`.
        let floor = size_of::<StackEntry>() + SECOND;
        self.asm.write(I32, Var::Top, floor, Var::Position);
        self.take_optional(run);
        self.asm.read(Var::Count, I32, Var::Top, floor);
        self.asm.jump(check);

        self.asm.bind(shrink);
        self.asm
            .jump_if(Var::Position, IntCC::Equal, Var::Count, fail);
        self.asm.subtract(Var::Position, 1);
        if self.decodes(run.class) {
            self.jump_if_inside_pair(shrink);
        }
        self.asm.bind(check);
        self.end_run(run, shrink);
    }

    /// The entry holds where the run has ended, and how many more members it may take.
    fn lazy(&mut self, run: Run) {
        let extend = self.asm.new_label();
        let check = self.asm.new_label();
        let fail = self.facts.fail;
        self.forget_input();
        if run.max != UNBOUNDED {
            self.asm.set(Var::Count, (run.max - run.min) as usize);
        }
        self.asm.jump(check);

        self.asm.bind(extend);
        if run.max != UNBOUNDED {
            self.asm.jump_if(Var::Count, IntCC::Equal, 0, fail);
            self.asm.subtract(Var::Count, 1);
        }
        self.step(run.class, fail);
        self.asm.bind(check);
        self.end_run(run, extend);
    }

    /// Goes to `again` unless the rest may match here, and otherwise pushes an entry that does so.
    fn end_run(&mut self, run: Run, again: Label) {
        let wanted = self.program.guides[run.guide as usize].preferred;
        self.forget_input();
        let possible = self.facts.next;
        if !possible.is_within(wanted) {
            self.load_slot();
            self.jump_on_slot(wanted, possible, false, again);
            self.facts.next = possible & wanted;
        }
        self.push(move |this| {
            this.asm.read(Var::Position, I32, Var::Top, FIRST);
            this.asm.read(Var::Count, I32, Var::Top, SECOND);
            this.pop();
            this.poll();
            this.asm.jump(again);
        });
        self.asm.write(I32, Var::Top, FIRST, Var::Position);
        self.asm.write(I32, Var::Top, SECOND, Var::Count);
    }
}
