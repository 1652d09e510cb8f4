//! Stretches of a fixed length: units, classes, assertions and the bounds of groups.
//!
//! One check of the input's length serves a whole stretch, and neighbouring units are compared at
//! once. The position moves and the registers are assigned only after all the tests, so that a
//! failure has nothing to undo.

use cranelift_codegen::ir::Type;
use cranelift_codegen::ir::condcodes::IntCC;
use tiderace_regexp::program::{Assertion, CharSet, Instruction, Slots};

use super::Compiler;
use super::machine::Var;
use super::sets::Pairs;
use crate::quick::encoder::{Encoder, Label};

/// The most bytes that one comparison takes in.
const MAX_COMPARED_BYTES: usize = 4;

impl<E: Encoder> Compiler<'_, E> {
    /// Emits the stretch that starts at `start`, and gives the instruction after it.
    pub(super) fn text(&mut self, start: usize) -> usize {
        let code = &self.program.code;
        let mut end = start + 1;
        while !self.survey.at[end].is_target && self.has_fixed_length(code[end]) {
            end += 1;
        }
        let stretch = &code[start..end];
        let length = stretch.iter().filter(|it| consumes(it)).count();
        if length > 1 || length == 1 && self.facts.next.contains(Slots::END_OF_INPUT) {
            self.jump_if_at_end(length - 1, self.facts.fail);
        }
        self.test_stretch(stretch, length);

        let mut distance = 0;
        for (pc, instruction) in (start..).zip(stretch) {
            if let Instruction::Save(register) = *instruction {
                if !self.survey.at[end].cannot_fail {
                    self.keep_register(pc, register);
                }
                let position = self.position_after(distance);
                self.asm.write_register(register, position);
            }
            distance += usize::from(consumes(instruction));
        }
        if length > 0 {
            self.asm.add(Var::Position, length);
            self.forget_input();
        }
        end
    }

    fn has_fixed_length(&self, instruction: Instruction) -> bool {
        match instruction {
            Instruction::Unit(_) | Instruction::Assert(_) | Instruction::Save(_) => true,
            Instruction::Class(class) => !self.decodes(class),
            _ => false,
        }
    }

    /// The input is known to have `length` more units.
    fn test_stretch(&mut self, mut rest: &[Instruction], length: usize) {
        let mut distance = 0;
        while let Some(&instruction) = rest.first() {
            let mut taken = 1;
            match instruction {
                Instruction::Unit(unit) => {
                    let slot = Slots::of_unit(unit);
                    if distance > 0 || !self.is_known_next(slot) {
                        taken = self.compare_units(rest, distance);
                    }
                    distance += taken;
                }
                Instruction::Class(class) => {
                    let set = &self.program.classes[class as usize].set;
                    self.require_unit(set, true, distance, length);
                    distance += 1;
                }
                Instruction::Assert(assertion) => self.assert(assertion, distance, length),
                _ => {}
            }
            rest = &rest[taken..];
        }
    }

    /// Whether the next unit is known to be one of the Latin-1 characters among `slots`.
    pub(super) fn is_known_next(&self, slots: Slots) -> bool {
        self.facts.next.is_within(slots & Slots::LATIN1)
    }

    /// Compares as many of the leading `Unit`s as one load takes in, and gives their number.
    fn compare_units(&mut self, instructions: &[Instruction], distance: usize) -> usize {
        let unit_bits = self.asm.unit_type().bits() as usize;
        let units = instructions.iter().map_while(|it| match *it {
            Instruction::Unit(unit) => Some(u32::from(unit)),
            _ => None,
        });
        let available = units.clone().take(MAX_COMPARED_BYTES * 8 / unit_bits);
        let count = 1 << available.count().ilog2();

        let mut expected = 0;
        for (index, unit) in units.take(count).enumerate() {
            if unit >> unit_bits != 0 {
                self.asm.jump(self.facts.fail);
                return count;
            }
            expected |= unit << (index * unit_bits);
        }
        let ty = Type::int((count * unit_bits) as u16).expect("it is a power of two");
        self.asm
            .read_units(Var::Temp, ty, Var::Position, distance as i32);
        self.asm
            .jump_if_32(Var::Temp, IntCC::NotEqual, expected, self.facts.fail);
        count
    }

    /// Fails unless whether there is a member at `distance` is `wanted`.
    fn require_unit(&mut self, set: &CharSet, wanted: bool, distance: usize, length: usize) {
        let fail = self.facts.fail;
        if distance == 0 {
            let members = Slots::of(set);
            let is_member = self.is_known_next(members);
            if is_member || (self.facts.next & members).is_empty() {
                if is_member != wanted {
                    self.asm.jump(fail);
                }
                return;
            }
        }
        let passed = self.asm.new_label();
        if distance == length {
            self.jump_if_at_end(distance, if wanted { fail } else { passed });
        }
        self.test_unit_at(distance as i32, set, !wanted, fail);
        self.asm.bind(passed);
    }

    fn test_unit_at(&mut self, distance: i32, set: &CharSet, outcome: bool, to: Label) {
        self.facts.has_slot = false;
        self.asm.read_unit(Var::Unit, Var::Position, distance);
        self.jump_on_unit(set, Pairs::Ignored, outcome, to);
    }

    fn assert(&mut self, assertion: Assertion, distance: usize, length: usize) {
        let fail = self.facts.fail;
        let holds = self.asm.new_label();
        match assertion {
            Assertion::InputStart if distance > 0 => self.asm.jump(fail),
            Assertion::InputStart => self.asm.jump_if(Var::Position, IntCC::NotEqual, 0, fail),
            Assertion::InputEnd => {
                let position = self.position_after(distance);
                self.asm
                    .jump_if(position, IntCC::NotEqual, Var::Length, fail);
            }
            Assertion::LineStart => {
                self.jump_if_at_start(distance, holds);
                let terminators = CharSet::line_terminators();
                self.test_unit_at(distance as i32 - 1, &terminators, false, fail);
            }
            Assertion::LineEnd => {
                self.jump_if_at_end(distance, holds);
                self.test_unit_at(distance as i32, &CharSet::line_terminators(), false, fail);
            }
            Assertion::WordBoundary { negated, folded } => {
                let word = CharSet::word_characters(folded);
                let outside_word = self.asm.new_label();
                self.jump_if_at_start(distance, outside_word);
                self.test_unit_at(distance as i32 - 1, &word, false, outside_word);
                self.require_unit(&word, negated, distance, length);
                self.asm.jump(holds);
                self.asm.bind(outside_word);
                self.require_unit(&word, !negated, distance, length);
            }
        }
        self.asm.bind(holds);
    }

    fn jump_if_at_start(&mut self, distance: usize, to: Label) {
        if distance == 0 {
            self.asm.jump_if(Var::Position, IntCC::Equal, 0, to);
        }
    }
}

fn consumes(instruction: &Instruction) -> bool {
    matches!(instruction, Instruction::Unit(_) | Instruction::Class(_))
}
