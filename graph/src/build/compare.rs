//! Comparisons, tests of a value's type, and `typeof`.
//!
//! A comparison is specialized to its hints, as arithmetic is. Numbers are always compared as
//! floats here; folding turns a comparison of two converted int32s into one of the int32s. Objects,
//! symbols, booleans, `null` and `undefined` are strictly equal exactly if their bits are.

use tiderace_frontend::tree::{CompareOp, ValueTest};
use tiderace_runtime::feedback::Hints;
use tiderace_runtime::native::Helper;
use tiderace_runtime::ops;

use super::Builder;
use super::arithmetic::NumberKind;
use crate::ir::{Accepts, Comparison, Node, Op, Type};

impl Builder<'_, '_> {
    pub(super) fn compare(&mut self, op: CompareOp, operands: [Node; 2], hints: Hints) -> Node {
        if self.trusts(hints)
            && let Some(result) = self.try_compare(op, operands, hints)
        {
            return result;
        }
        match op {
            CompareOp::StrictEqual => self.asm.strictly_equal(operands),
            _ => self.generic(Helper::Compare(op), &operands),
        }
    }

    fn try_compare(&mut self, op: CompareOp, operands: [Node; 2], hints: Hints) -> Option<Node> {
        if let Some(result) = self.try_bigint_compare(op, operands, hints) {
            return Some(result);
        }
        // The graph has no "greater", so `a > b` is `b < a`.
        let [left, right] = operands;
        let (comparison, ordered) = match op {
            CompareOp::Less => (Comparison::Less, [left, right]),
            CompareOp::LessEqual => (Comparison::LessEqual, [left, right]),
            CompareOp::Greater => (Comparison::Less, [right, left]),
            CompareOp::GreaterEqual => (Comparison::LessEqual, [right, left]),
            CompareOp::Equal => return self.try_loose_equal(operands, hints),
            CompareOp::StrictEqual => return self.try_strict_equal(operands, hints),
        };

        if let Some(kind) = NumberKind::of(hints) {
            return Some(self.compare_numbers(comparison, ordered, kind));
        }
        if hints == Hints::STRING {
            self.check_both(ordered, Type::STRING);
            let by_unit = self.asm.compare_with_unit(comparison, ordered);
            return by_unit.or_else(|| Some(self.generic(Helper::CompareStrings(op), &operands)));
        }
        None
    }

    fn try_strict_equal(&mut self, operands: [Node; 2], hints: Hints) -> Option<Node> {
        // A plain `StrictEqual` then folds to a comparison of bits, which needs no guard.
        if self.is_either(operands, Type::IDENTITY) {
            return None;
        }
        if let Some(kind) = numbers_for_equality(hints) {
            return Some(self.compare_numbers(Comparison::Equal, operands, kind));
        }
        if hints.within(Hints::OBJECT | Hints::NULLISH | Hints::BOOLEAN) {
            // One guard is enough: whatever the other operand is, only the same bits are equal.
            let [left, _] = operands;
            self.asm.check_type(left, Type::IDENTITY);
            return Some(self.asm.pure(Op::SameBits, &operands));
        }
        None
    }

    fn try_loose_equal(&mut self, operands: [Node; 2], hints: Hints) -> Option<Node> {
        if let Some(kind) = numbers_for_equality(hints) {
            return Some(self.compare_numbers(Comparison::Equal, operands, kind));
        }

        // Between two values of each of these types, `==` converts nothing.
        if hints == Hints::STRING {
            self.check_both(operands, Type::STRING);
            return Some(self.asm.strictly_equal(operands));
        }
        let (ty, test) = match hints {
            Hints::BOOLEAN => (Type::BOOLEAN, Op::SameBits),
            Hints::OBJECT => (Type::OBJECT, Op::SameBits),
            _ if hints.within(Hints::OBJECT | Hints::NULLISH) => {
                (Type::OBJECT | Type::NULLISH, Op::LooselySame)
            }
            _ => return None,
        };
        self.check_both(operands, ty);
        Some(self.asm.pure(test, &operands))
    }

    fn compare_numbers(
        &mut self,
        comparison: Comparison,
        operands: [Node; 2],
        kind: NumberKind,
    ) -> Node {
        let floats = operands.map(|operand| self.float_operand(operand, kind));
        self.asm.pure(Op::CompareFloat64(comparison), &floats)
    }

    /// A question about one value that needs no feedback, such as `typeof x === "string"`.
    pub(super) fn test(&mut self, value: Node, test: ValueTest) -> Node {
        let ty = match test {
            ValueTest::Falsy => {
                let is_truthy = self.asm.pure(Op::Truthy, &[value]);
                return self.asm.not(is_truthy);
            }
            ValueTest::Undefined => Type::UNDEFINED,
            ValueTest::Null => Type::NULL,
            ValueTest::Nullish => Type::NULLISH,
            ValueTest::Hole => Type::HOLE,
            ValueTest::Object => Type::OBJECT,
            ValueTest::Number => Type::NUMBER,
            ValueTest::String => Type::STRING,
            ValueTest::Boolean => Type::BOOLEAN,
            ValueTest::Symbol => Type::SYMBOL,
            ValueTest::BigInt => Type::BIGINT,
            ValueTest::Callable => Type::CALLABLE,
            ValueTest::TypeofObject => (Type::OBJECT - Type::CALLABLE) | Type::NULL,
        };
        self.asm.is(value, ty)
    }

    /// `typeof value`.
    pub(super) fn type_name(&mut self, value: Node) -> Node {
        match self.asm.graph.as_constant(value) {
            Some(constant) => {
                let name = ops::type_of(self.asm.vm, constant);
                self.asm.constant(name)
            }
            None => self.generic(Helper::TypeOf, &[value]),
        }
    }
}

/// Unlike `<`, equality does not convert every oddball to a number: `null == 0` is false.
fn numbers_for_equality(hints: Hints) -> Option<NumberKind> {
    match NumberKind::of(hints) {
        Some(NumberKind::Any(Accepts::Oddballs)) => None,
        kind => kind,
    }
}
