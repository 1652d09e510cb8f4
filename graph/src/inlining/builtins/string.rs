//! The methods that read one code unit of a string, and `String.fromCharCode`.

use tiderace_runtime::Value;
use tiderace_runtime::string::Name;

use crate::build::Assembler;
use crate::ir::{Comparison, ExitReason, IntOp, Node, Op, Rep, Type};

const SURROGATE_MASK: i32 = 0xfc00;
const LEAD_SURROGATE: i32 = 0xd800;

/// `charAt`, `charCodeAt` or `codePointAt`.
#[derive(Clone, Copy)]
pub(in crate::inlining) enum StringRead {
    Char,
    CharCode,
    CodePoint,
}

impl Assembler<'_> {
    /// At first an index past the end fails a guard. Once a guard of the site has failed, the code
    /// has a path for it.
    pub(super) fn read_string(&mut self, read: StringRead, string: Node, index: Node) -> Node {
        self.check_type(string, Type::STRING);
        let index = self.emit(Op::CheckedToInt32, &[index]);
        if self.failures() == 0 {
            let unit = self.checked_code_unit(string, index);
            return self.result_of_read(read, unit);
        }

        let past_the_end = match read {
            StringRead::Char => self.vm.string(Name::empty).into(),
            StringRead::CharCode => Value::NAN,
            StringRead::CodePoint => Value::UNDEFINED,
        };
        let length = self.string_length(string);
        let past_the_end = self.constant(past_the_end);
        let is_within = self.pure(Op::InBounds(Rep::Int32), &[index, length]);
        let read_unit = |asm: &mut Self| {
            let unit = asm.emit(Op::CodeUnitAt, &[string, index]);
            asm.result_of_read(read, unit)
        };
        self.value_if(is_within, read_unit, past_the_end)
    }

    /// The tagged value that the method returns for this code unit.
    fn result_of_read(&mut self, read: StringRead, unit: Node) -> Node {
        match read {
            StringRead::Char => self.pure(Op::StringOfUnit, &[unit]),
            StringRead::CharCode => self.pure(Op::Tag(Rep::Int32), &[unit]),
            StringRead::CodePoint => {
                // A surrogate pair is left to the interpreter.
                let high_bits = self.int_op(IntOp::And, unit, SURROGATE_MASK);
                let starts_pair = self.compare_int(high_bits, Comparison::Equal, LEAD_SURROGATE);
                self.check_not(starts_pair, ExitReason::Overflow);
                self.pure(Op::Tag(Rep::Int32), &[unit])
            }
        }
    }

    pub(super) fn string_from_char_code(&mut self, code: Node) -> Node {
        let code = self.truncated_argument(code);
        let unit = self.int_op(IntOp::And, code, u16::MAX.into());
        self.pure(Op::StringOfUnit, &[unit])
    }
}
