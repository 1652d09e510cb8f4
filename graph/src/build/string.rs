//! Comparisons of a value with a string literal.
//!
//! A literal is interned, so another interned string equals it only if it is the same cell. A
//! literal of one code unit, as in `c >= "a"`, is compared as a number. If the other string was
//! read from a longer one, as in `text[i]`, it is then never made at all:
//!
//! ```text
//! text[i] === " "
//!
//! n5 = CodeUnitAt(text, i)                  n5 = CodeUnitAt(text, i)
//! n6 = StringOfUnit(n5)              =>     n8 = CompareInt32[Equal](n5, 32i)
//! n7 = EqualsAtom[1, 32](n6, " ")
//! ```

use tiderace_runtime::Value;
use tiderace_runtime::heap::Gc;
use tiderace_runtime::string::JsString;

use super::Assembler;
use crate::ir::{Comparison, IntOp, Node, Op};

/// A longer constant is compared like any other string.
const MAX_ATOM_LENGTH: usize = 256;

impl Assembler<'_> {
    fn constant_string(&self, node: Node) -> Option<Gc<JsString>> {
        self.graph.as_constant(node).and_then(Value::as_string)
    }

    /// `===`, which converts nothing, and so is pure whatever its operands are.
    pub(super) fn strictly_equal(&mut self, operands: [Node; 2]) -> Node {
        let [left, right] = operands;
        for (value, constant) in [(left, right), (right, left)] {
            let Some(string) = self.constant_string(constant) else {
                continue;
            };
            if string.len() <= MAX_ATOM_LENGTH {
                let unit = string.chars(self.vm).get(0).unwrap_or(0);
                let atom = string.intern(self.vm);
                let atom = self.constant(atom);
                return self.pure(Op::EqualsAtom(string.length, unit), &[value, atom]);
            }
        }
        self.pure(Op::StrictEqual, &operands)
    }

    /// Orders two strings, if one of them is a constant of one code unit.
    pub(super) fn compare_with_unit(
        &mut self,
        comparison: Comparison,
        strings: [Node; 2],
    ) -> Option<Node> {
        let is_unit = |&node: &Node| self.constant_string(node).is_some_and(|it| it.len() == 1);
        if !strings.iter().any(is_unit) {
            return None;
        }
        let ranks = strings.map(|string| self.rank(string));
        Some(self.pure(Op::CompareInt32(comparison), &ranks))
    }

    /// A number that orders `string` among those of one code unit: twice its first unit, and 1 more
    /// if it is longer. The empty string has -1.
    fn rank(&mut self, string: Node) -> Node {
        if let Some(constant) = self.constant_string(string) {
            let first = constant.chars(self.vm).get(0);
            let rank = first.map_or(-1, |unit| {
                2 * i32::from(unit) + i32::from(constant.len() > 1)
            });
            return self.graph.int32(rank);
        }

        let length = self.string_length(string);
        let zero = self.graph.int32(0);
        let has_units = self.pure(Op::CompareInt32(Comparison::Less), &[zero, length]);
        let of_first_unit = |asm: &mut Self| {
            let unit = asm.emit(Op::CodeUnitAt, &[string, zero]);
            let doubled = asm.int_op(IntOp::ShiftLeft, unit, 1);
            let further_units = asm.int_op(IntOp::Subtract, length, 1);
            let is_longer = asm.int_op(IntOp::Min, further_units, 1);
            let rank = asm.pure(Op::Int32(IntOp::Or), &[doubled, is_longer]);
            asm.graph.tag(rank)
        };
        let of_empty = self.constant(-1);
        let rank = self.value_if(has_units, of_first_unit, of_empty);
        self.pure(Op::UntagInt32, &[rank])
    }
}
