//! Tests of whether a slot or a character is in a set.
//!
//! Each test jumps if the answer is `outcome`, and otherwise falls through.

use cranelift_codegen::ir::condcodes::IntCC;
use cranelift_codegen::ir::types::{I8, I32};
use tiderace_regexp::program::{CharSet, Slots};

use super::Compiler;
use super::flow::Facts;
use super::machine::Var;
use crate::quick::encoder::{Encoder, Label};
use crate::quick::instruction::IntOp;

const LAST_LATIN1: u32 = 0xFF;
const FIRST_LEAD: usize = 0xD800;
const FIRST_TRAIL: usize = 0xDC00;
/// Each half of a surrogate pair has so many bits of the code point.
const HALF_BITS: usize = 10;
const FIRST_PAIRED: usize = 0x10000;

/// What a surrogate that has been read stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Pairs {
    /// Itself.
    Ignored,
    /// It is at the position, and may begin a pair. If that is a member, the position moves by one.
    Forward,
    /// The same for one just before the position, which may end a pair.
    Backward,
}

/// The members of a set beyond Latin-1.
#[derive(Clone, Copy)]
enum WideMembers {
    Uniform(bool),
    /// A table of the codes at which membership changes, padded to one less than `1 << steps`.
    Boundaries {
        offset: usize,
        steps: u32,
    },
}

/// Slots.
impl<E: Encoder> Compiler<'_, E> {
    pub(super) fn any_slot(&self) -> Slots {
        Facts::unknown(self.backtrack, self.asm.is_wide).next
    }

    /// Puts the slot of what comes next into `Var::Unit`.
    pub(super) fn load_slot(&mut self) {
        if self.facts.has_slot {
            return;
        }
        self.facts.has_slot = true;
        if !self.facts.next.contains(Slots::END_OF_INPUT) {
            return self.load_slot_of_unit();
        }
        let loaded = self.asm.new_label();
        let at_end = self.defer(move |this| {
            this.asm.set(Var::Unit, Slots::END_OF_INPUT);
            this.asm.jump(loaded);
        });
        self.jump_if_at_end(0, at_end);
        self.load_slot_of_unit();
        self.asm.bind(loaded);
    }

    /// The same where the input has not ended.
    pub(super) fn load_slot_of_unit(&mut self) {
        self.asm.read_unit(Var::Unit, Var::Position, 0);
        if self.asm.is_wide {
            self.asm.clamp(Var::Unit, Slots::WIDE);
        }
    }

    /// Tests the slot in `Var::Unit`, which is one of `possible`.
    pub(super) fn jump_on_slot(&mut self, set: Slots, possible: Slots, outcome: bool, to: Label) {
        let (jumping, staying) = if outcome {
            (possible & set, possible - set)
        } else {
            (possible - set, possible & set)
        };
        if jumping.is_empty() {
            return;
        }
        if staying.is_empty() {
            self.asm.jump(to);
        } else if let Some(slot) = jumping.as_single() {
            self.asm.jump_if(Var::Unit, IntCC::Equal, slot, to);
        } else if let Some(slot) = staying.as_single() {
            self.asm.jump_if(Var::Unit, IntCC::NotEqual, slot, to);
        } else {
            let (offset, bit) = self.tables.set(set);
            self.asm.read_table(Var::Temp, I8, offset, Var::Unit);
            self.asm.jump_on_bits(Var::Temp, bit, outcome, to);
        }
    }
}

/// Characters.
impl<E: Encoder> Compiler<'_, E> {
    /// Jumps if there is no unit `distance` after the position.
    pub(super) fn jump_if_at_end(&mut self, distance: usize, to: Label) {
        let position = self.position_after(distance);
        let is_past = IntCC::UnsignedGreaterThanOrEqual;
        self.asm.jump_if(position, is_past, Var::Length, to);
    }

    /// May use `Var::Spare`.
    pub(super) fn position_after(&mut self, distance: usize) -> Var {
        if distance == 0 {
            return Var::Position;
        }
        self.asm
            .compute(Var::Spare, IntOp::Add, Var::Position, distance);
        Var::Spare
    }

    /// Tests the unit in `Var::Unit`, and may overwrite it.
    pub(super) fn jump_on_unit(&mut self, set: &CharSet, pairs: Pairs, outcome: bool, to: Label) {
        let slots = Slots::of(set);
        if !self.asm.is_wide {
            return self.jump_on_slot(slots, Slots::LATIN1, outcome, to);
        }
        if let Some(code) = set.as_single()
            && pairs == Pairs::Ignored
        {
            let cc = if outcome {
                IntCC::Equal
            } else {
                IntCC::NotEqual
            };
            return self.asm.jump_if_32(Var::Unit, cc, code, to);
        }

        let stays = self.asm.new_label();
        let (member, other) = if outcome { (to, stays) } else { (stays, to) };
        let wide = match self.wide_members(set) {
            WideMembers::Uniform(false) => other,
            WideMembers::Uniform(true) if pairs == Pairs::Ignored => member,
            members => self.defer(move |this| this.test_wide(members, pairs, member, other)),
        };
        self.asm
            .jump_if_32(Var::Unit, IntCC::UnsignedGreaterThan, LAST_LATIN1, wide);
        self.jump_on_slot(slots, Slots::LATIN1, outcome, to);
        self.asm.bind(stays);
    }

    fn wide_members(&mut self, set: &CharSet) -> WideMembers {
        let mut boundaries = Vec::new();
        for &(first, last) in set.ranges().iter().filter(|it| it.1 > LAST_LATIN1) {
            boundaries.push(first.max(LAST_LATIN1 + 1));
            if last < u32::from(char::MAX) {
                boundaries.push(last + 1);
            }
        }
        if boundaries.is_empty() || boundaries == [LAST_LATIN1 + 1] {
            return WideMembers::Uniform(!boundaries.is_empty());
        }
        let steps = boundaries.len().ilog2() + 1;
        boundaries.resize((1 << steps) - 1, u32::MAX);
        let offset = self.tables.numbers(boundaries);
        WideMembers::Boundaries { offset, steps }
    }

    fn test_wide(&mut self, members: WideMembers, pairs: Pairs, member: Label, other: Label) {
        if pairs != Pairs::Ignored {
            let alone = self.asm.new_label();
            self.decode_pair(pairs, alone);
            self.jump_unless_wide_member(members, other);
            if pairs == Pairs::Forward {
                self.asm.add(Var::Position, 1);
            } else {
                self.asm.subtract(Var::Position, 1);
            }
            self.asm.jump(member);
            self.asm.bind(alone);
        }
        self.jump_unless_wide_member(members, other);
        self.asm.jump(member);
    }

    /// A binary search counts the boundaries up to the code in `Var::Unit`. A member has passed an
    /// odd number of them.
    fn jump_unless_wide_member(&mut self, members: WideMembers, to: Label) {
        let (offset, steps) = match members {
            WideMembers::Uniform(true) => return,
            WideMembers::Uniform(false) => return self.asm.jump(to),
            WideMembers::Boundaries { offset, steps } => (offset, steps),
        };
        let asm = &mut self.asm;
        asm.set(Var::Spare, 0);
        for stride in (0..steps).rev().map(|step| 1usize << step) {
            let is_below = asm.new_label();
            let probe = offset + (stride - 1) * size_of::<u32>();
            asm.read_table(Var::Temp, I32, probe, Var::Spare);
            asm.jump_if(Var::Unit, IntCC::UnsignedLessThan, Var::Temp, is_below);
            asm.add(Var::Spare, stride);
            asm.bind(is_below);
        }
        asm.jump_on_bits(Var::Spare, 1, false, to);
    }

    /// Replaces `Var::Unit` by the code point of the pair that it is a half of, if there is one.
    fn decode_pair(&mut self, pairs: Pairs, alone: Label) {
        let distance = if pairs == Pairs::Forward {
            self.jump_if_at_end(1, alone);
            0
        } else {
            self.asm
                .jump_if(Var::Position, IntCC::UnsignedLessThan, 2, alone);
            -2
        };
        self.read_pair(distance, alone);
        let asm = &mut self.asm;
        asm.compute(Var::Temp, IntOp::ShiftLeft, Var::Temp, HALF_BITS);
        asm.add(Var::Temp, Var::Spare);
        asm.compute(Var::Unit, IntOp::Add, Var::Temp, FIRST_PAIRED);
    }

    /// Puts the bits of the two halves that start `distance` after the position into `Var::Temp` and
    /// `Var::Spare`.
    fn read_pair(&mut self, distance: i32, no_pair: Label) {
        let halves = [(Var::Temp, FIRST_LEAD, 0), (Var::Spare, FIRST_TRAIL, 1)];
        for (half, first, index) in halves {
            self.asm.read_unit(half, Var::Position, distance + index);
            self.asm.subtract(half, first);
            let is_outside = IntCC::UnsignedGreaterThanOrEqual;
            self.asm.jump_if(half, is_outside, 1 << HALF_BITS, no_pair);
        }
    }

    /// Jumps if the position is between the halves of a surrogate pair.
    pub(super) fn jump_if_inside_pair(&mut self, to: Label) {
        let outside = self.asm.new_label();
        self.asm.jump_if(Var::Position, IntCC::Equal, 0, outside);
        self.jump_if_at_end(0, outside);
        self.read_pair(-1, outside);
        self.asm.jump(to);
        self.asm.bind(outside);
    }
}
