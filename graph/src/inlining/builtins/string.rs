//! The methods that read one place in a string.

use tiderace_runtime::Value;
use tiderace_runtime::string::Name;

use crate::build::Assembler;
use crate::ir::*;

/// What a method makes of a code unit.
#[derive(Clone, Copy, PartialEq)]
pub(in crate::inlining) enum Reading {
    Char,
    CharCode,
    CodePoint,
}

impl Assembler<'_> {
    /// Only after a failure is there code for an index past the end.
    pub(super) fn read_string(&mut self, reading: Reading, string: Node, index: Node) -> Node {
        self.check_type(string, Type::STRING);
        let index = self.emit(Op::CheckedToInt32, &[index]);
        if self.failures() == 0 {
            let unit = self.checked_code_unit(string, index);
            return self.reading_of(reading, unit);
        }
        let beyond = match reading {
            Reading::Char => self.vm.string(Name::empty).into(),
            Reading::CharCode => Value::NAN,
            Reading::CodePoint => Value::UNDEFINED,
        };
        let (length, beyond) = (self.string_length(string), self.constant(beyond));
        let is_within = self.pure(Op::InBounds(Rep::Int32), &[index, length]);
        let read = |asm: &mut Self| {
            let unit = asm.emit(Op::CodeUnitAt, &[string, index]);
            asm.reading_of(reading, unit)
        };
        self.value_if(is_within, read, beyond)
    }

    fn reading_of(&mut self, reading: Reading, unit: Node) -> Node {
        if reading == Reading::CodePoint {
            let high_bits = self.int_op(IntOp::And, unit, 0xfc00);
            let starts_a_pair = self.compare_int(high_bits, Comparison::Equal, 0xd800);
            let stands_alone = self.not(starts_a_pair);
            self.check(stands_alone, ExitReason::Overflow);
        }
        self.pure(
            if reading == Reading::Char {
                Op::StringOfUnit
            } else {
                Op::Tag(Rep::Int32)
            },
            &[unit],
        )
    }
}
