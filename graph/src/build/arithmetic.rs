//! Operators, specialized to the kinds of operand that they have seen.

use tiderace_frontend::tree::{BinaryOp, CompareOp, UnaryOp};
use tiderace_runtime::feedback::Hints;
use tiderace_runtime::native::Helper;
use tiderace_runtime::tuning::speculation::MAX_ARITHMETIC_FAILURES;

use super::Builder;
use crate::ir::*;

/// The narrowest way to treat the operands as numbers.
#[derive(Clone, Copy, PartialEq)]
enum Numbers {
    /// The operands and the result.
    Int32,
    Int32Operands,
    Any(Accepts),
}

impl Numbers {
    fn of(hints: Hints) -> Option<Numbers> {
        [
            (Hints::INT32, Numbers::Int32),
            (Hints::INT32 | Hints::OVERFLOW, Numbers::Int32Operands),
            (Hints::NUMBER, Numbers::Any(Accepts::Numbers)),
            (
                Hints::NUMBER | Hints::BOOLEAN | Hints::NULLISH,
                Numbers::Any(Accepts::Oddballs),
            ),
        ]
        .into_iter()
        .find_map(|(allowed, numbers)| hints.within(allowed).then_some(numbers))
    }
}

impl Builder<'_, '_> {
    /// The hints, unless there are none or they are not to be trusted.
    pub(super) fn trusted(&self, hints: Hints) -> Option<Hints> {
        (hints != Hints::NONE && self.asm.failures() < MAX_ARITHMETIC_FAILURES).then_some(hints)
    }

    pub(super) fn binary(&mut self, op: BinaryOp, operands: [Node; 2], hints: Hints) -> Node {
        let special = self
            .trusted(hints)
            .and_then(|hints| match Numbers::of(hints) {
                Some(numbers) => Some(self.arithmetic(op, operands, numbers)),
                None => (op == BinaryOp::Add).then(|| self.concatenate(operands, hints))?,
            });
        special.unwrap_or_else(|| self.generic(Helper::Binary(op), &operands))
    }

    fn arithmetic(&mut self, op: BinaryOp, operands: [Node; 2], numbers: Numbers) -> Node {
        let (checked, float) = match op {
            BinaryOp::Add => (Some(CheckedOp::Add), FloatOp::Add),
            BinaryOp::Subtract => (Some(CheckedOp::Subtract), FloatOp::Subtract),
            BinaryOp::Multiply => (Some(CheckedOp::Multiply), FloatOp::Multiply),
            BinaryOp::Divide => (Some(CheckedOp::Divide), FloatOp::Divide),
            BinaryOp::Remainder => (Some(CheckedOp::Remainder), FloatOp::Remainder),
            BinaryOp::Power => (None, FloatOp::Power),
            BinaryOp::BitAnd => return self.bitwise(IntOp::And, operands, numbers),
            BinaryOp::BitOr => return self.bitwise(IntOp::Or, operands, numbers),
            BinaryOp::BitXor => return self.bitwise(IntOp::Xor, operands, numbers),
            BinaryOp::ShiftLeft => return self.bitwise(IntOp::ShiftLeft, operands, numbers),
            BinaryOp::ShiftRight => return self.bitwise(IntOp::ShiftRight, operands, numbers),
            BinaryOp::ShiftRightUnsigned => {
                return self.bitwise(IntOp::ShiftRightUnsigned, operands, numbers);
            }
        };
        if let (Some(checked), Numbers::Int32) = (checked, numbers) {
            let operands = operands.map(|operand| self.asm.emit(Op::CheckedToInt32, &[operand]));
            return self.asm.emit(Op::CheckedInt32(checked), &operands);
        }
        let operands = operands.map(|operand| self.float_of(operand, numbers));
        self.asm.pure(Op::Float64(float), &operands)
    }

    fn bitwise(&mut self, op: IntOp, operands: [Node; 2], numbers: Numbers) -> Node {
        let operands = operands.map(|operand| match numbers {
            // Truncating a float that is at hand is cheaper than checking that it is an integer.
            _ if self.asm.graph[operand].op == Op::Tag(Rep::Float64) => self
                .asm
                .emit(Op::CheckedTruncate(Accepts::Numbers), &[operand]),
            Numbers::Int32 | Numbers::Int32Operands => {
                let int = self.asm.emit(Op::CheckedToInt32, &[operand]);
                self.asm.pure(Op::LowBits(EXACT_BITS), &[int])
            }
            Numbers::Any(accepts) => self.asm.emit(Op::CheckedTruncate(accepts), &[operand]),
        });
        let result = self.asm.pure(Op::Int32(op), &operands);
        match (op, numbers) {
            (IntOp::ShiftRightUnsigned, _)
                if self
                    .asm
                    .graph
                    .as_int32(operands[1])
                    .is_some_and(|by| by & 31 != 0) => {}
            (IntOp::ShiftRightUnsigned, Numbers::Int32) => {
                self.asm.check_not_negative(result, ExitReason::Overflow)
            }
            (IntOp::ShiftRightUnsigned, _) => return self.asm.pure(Op::Uint32ToFloat64, &[result]),
            _ => {}
        }
        result
    }

    fn float_of(&mut self, value: Node, numbers: Numbers) -> Node {
        if let Numbers::Any(accepts) = numbers {
            return self.asm.emit(Op::CheckedToFloat64(accepts), &[value]);
        }
        self.asm
            .graph
            .known_number(value, Accepts::Numbers)
            .unwrap_or_else(|| {
                let int = self.asm.emit(Op::CheckedToInt32, &[value]);
                self.asm.pure(Op::Int32ToFloat64, &[int])
            })
    }

    fn concatenate(&mut self, operands: [Node; 2], hints: Hints) -> Option<Node> {
        let has_string = operands
            .iter()
            .any(|&operand| self.type_of(operand).is(Type::STRING));
        let allowed = match hints {
            _ if has_string && hints.within(Hints::STRING | Hints::NUMBER) => {
                Type::STRING | Type::NUMBER
            }
            Hints::STRING => Type::STRING,
            _ => return None,
        };
        operands
            .iter()
            .for_each(|&operand| self.asm.check_type(operand, allowed));
        Some(self.generic(Helper::Concatenate, &operands))
    }

    pub(super) fn compare(&mut self, op: CompareOp, operands: [Node; 2], hints: Hints) -> Node {
        let special = self
            .trusted(hints)
            .and_then(|hints| self.compare_as(op, operands, hints));
        special.unwrap_or_else(|| match op {
            CompareOp::StrictEqual => self.asm.pure(Op::StrictEqual, &operands),
            _ => self.generic(Helper::Compare(op), &operands),
        })
    }

    fn compare_as(
        &mut self,
        op: CompareOp,
        [left, right]: [Node; 2],
        hints: Hints,
    ) -> Option<Node> {
        let (comparison, operands) = match op {
            CompareOp::Less => (Comparison::Less, [left, right]),
            CompareOp::LessEqual => (Comparison::LessEqual, [left, right]),
            CompareOp::Greater => (Comparison::Less, [right, left]),
            CompareOp::GreaterEqual => (Comparison::LessEqual, [right, left]),
            CompareOp::Equal | CompareOp::StrictEqual => (Comparison::Equal, [left, right]),
        };
        let is_strict = op == CompareOp::StrictEqual;
        let (ty, test) = match (Numbers::of(hints), comparison) {
            _ if is_strict
                && operands
                    .iter()
                    .any(|&operand| self.type_of(operand).is(Type::IDENTITY)) =>
            {
                return None;
            }
            (Some(Numbers::Any(Accepts::Oddballs)), Comparison::Equal)
            | (None, Comparison::Equal) => match hints {
                _ if is_strict && hints.within(Hints::OBJECT | Hints::NULLISH | Hints::BOOLEAN) => {
                    self.asm.check_type(left, Type::IDENTITY);
                    return Some(self.asm.pure(Op::SameBits, &operands));
                }
                _ if is_strict => return None,
                Hints::STRING => (Type::STRING, Op::StrictEqual),
                Hints::BOOLEAN => (Type::BOOLEAN, Op::SameBits),
                Hints::OBJECT => (Type::OBJECT, Op::SameBits),
                _ if hints.within(Hints::OBJECT | Hints::NULLISH) => {
                    (Type::OBJECT | Type::NULLISH, Op::LooselySame)
                }
                _ => return None,
            },
            // A comparison of converted integers folds into one of the integers.
            (Some(numbers), _) => {
                let operands = operands.map(|operand| self.float_of(operand, numbers));
                return Some(self.asm.pure(Op::CompareFloat64(comparison), &operands));
            }
            (None, _) if hints == Hints::STRING => {
                operands
                    .iter()
                    .for_each(|&operand| self.asm.check_type(operand, Type::STRING));
                return Some(self.generic(Helper::CompareStrings(op), &[left, right]));
            }
            (None, _) => return None,
        };
        operands
            .iter()
            .for_each(|&operand| self.asm.check_type(operand, ty));
        Some(self.asm.pure(test, &operands))
    }

    pub(super) fn unary(&mut self, op: UnaryOp, value: Node, hints: Hints) -> Node {
        let special = self
            .trusted(hints)
            .and_then(|hints| self.unary_as(op, value, hints));
        special.unwrap_or_else(|| self.generic(Helper::Unary(op), &[value]))
    }

    fn unary_as(&mut self, op: UnaryOp, value: Node, hints: Hints) -> Option<Node> {
        let mut unchanged = |ty| {
            self.asm.check_type(value, ty);
            Some(value)
        };
        let (op, operand, numbers) = match (op, Numbers::of(hints)) {
            (UnaryOp::ToPropertyKey, _) if !hints.intersects(Hints::OBJECT) => {
                return unchanged(Type::ANY - Type::OBJECT);
            }
            (UnaryOp::ToString, _) if hints == Hints::STRING => return unchanged(Type::STRING),
            (UnaryOp::ToString, _) if hints.within(Hints::NUMBER) => {
                unchanged(Type::NUMBER);
                return Some(self.generic(Helper::NumberToString, &[value]));
            }
            (UnaryOp::ToString | UnaryOp::ToPropertyKey, _) | (_, None) => return None,
            (UnaryOp::ToNumber | UnaryOp::ToNumeric, Some(numbers)) => {
                return Some(self.float_of(value, numbers));
            }
            (UnaryOp::Negate, Some(Numbers::Int32)) => (BinaryOp::Multiply, -1, Numbers::Int32),
            (UnaryOp::Negate, Some(numbers)) => {
                let float = self.float_of(value, numbers);
                return Some(
                    self.asm
                        .pure(Op::Float64Unary(FloatUnaryOp::Negate), &[float]),
                );
            }
            (UnaryOp::BitNot, Some(numbers)) => (BinaryOp::BitXor, -1, numbers),
            (UnaryOp::Increment, Some(numbers)) => (BinaryOp::Add, 1, numbers),
            (UnaryOp::Decrement, Some(numbers)) => (BinaryOp::Subtract, 1, numbers),
        };
        let operand = self.asm.constant(operand);
        Some(self.arithmetic(op, [value, operand], numbers))
    }
}
