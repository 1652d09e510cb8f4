//! Unary and binary operators, specialized to the kinds of operand that they have seen.
//!
//! The hints of an operation choose the narrowest arithmetic that covers all of them. Guards
//! convert the operands, and the result stays unboxed. For `a + b`:
//!
//! ```text
//! has seen int32s                           has seen other numbers
//!
//! n9 = CheckedToInt32(n5) @n8               n9 = CheckedToFloat64[Numbers](n5) @n8
//! n10 = CheckedToInt32(n6) @n8              n10 = CheckedToFloat64[Numbers](n6) @n8
//! n11 = CheckedInt32[Add](n9, n10) @n8      n11 = Float64[Add](n9, n10)
//! ```
//!
//! No effort is made here to avoid a conversion: it folds away if the operand has just been
//! computed in that representation. When a guard fails, the interpreter widens the hints.

use tiderace_frontend::tree::{BinaryOp, UnaryOp};
use tiderace_runtime::feedback::Hints;
use tiderace_runtime::native::Helper;
use tiderace_runtime::tuning::speculation::MAX_ARITHMETIC_FAILURES;

use super::Builder;
use crate::ir::{
    Accepts, CheckedOp, EXACT_BITS, ExitReason, FloatOp, FloatUnaryOp, IntOp, Node, Op, Rep, Type,
};

/// The narrowest kind of number that covers what an operation has seen.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum NumberKind {
    /// The operands and the result have always been int32s.
    Int32,
    /// The operands have always been int32s, but the result has not.
    Int32Operands,
    Any(Accepts),
}

impl NumberKind {
    /// None if the operation has seen a string, a symbol, a BigInt or an object.
    pub fn of(hints: Hints) -> Option<NumberKind> {
        if hints.within(Hints::INT32) {
            Some(NumberKind::Int32)
        } else if hints.within(Hints::INT32 | Hints::OVERFLOW) {
            Some(NumberKind::Int32Operands)
        } else if hints.within(Hints::NUMBER) {
            Some(NumberKind::Any(Accepts::Numbers))
        } else if hints.within(Hints::NUMBER | Hints::BOOLEAN | Hints::NULLISH) {
            Some(NumberKind::Any(Accepts::Oddballs))
        } else {
            None
        }
    }
}

impl Builder<'_, '_> {
    /// Whether to specialize to these hints: there are some, and they have not misled too often.
    pub(super) fn trusts(&self, hints: Hints) -> bool {
        hints != Hints::NONE && self.asm.failures() < MAX_ARITHMETIC_FAILURES
    }

    pub(super) fn binary(&mut self, op: BinaryOp, operands: [Node; 2], hints: Hints) -> Node {
        if self.trusts(hints) {
            if let Some(kind) = NumberKind::of(hints) {
                return self.arithmetic(op, operands, kind);
            }
            if let Some(bigint) = self.try_bigint_binary(op, operands, hints) {
                return bigint;
            }
            if op == BinaryOp::Add
                && let Some(string) = self.try_concatenate(operands, hints)
            {
                return string;
            }
        }
        self.generic(Helper::Binary(op), &operands)
    }

    fn arithmetic(&mut self, op: BinaryOp, operands: [Node; 2], kind: NumberKind) -> Node {
        let (int_op, float_op) = match op {
            BinaryOp::Add => (Some(CheckedOp::Add), FloatOp::Add),
            BinaryOp::Subtract => (Some(CheckedOp::Subtract), FloatOp::Subtract),
            BinaryOp::Multiply => (Some(CheckedOp::Multiply), FloatOp::Multiply),
            BinaryOp::Divide => (Some(CheckedOp::Divide), FloatOp::Divide),
            BinaryOp::Remainder => (Some(CheckedOp::Remainder), FloatOp::Remainder),
            BinaryOp::Power => (None, FloatOp::Power),
            BinaryOp::BitAnd => return self.bitwise(IntOp::And, operands, kind),
            BinaryOp::BitOr => return self.bitwise(IntOp::Or, operands, kind),
            BinaryOp::BitXor => return self.bitwise(IntOp::Xor, operands, kind),
            BinaryOp::ShiftLeft => return self.bitwise(IntOp::ShiftLeft, operands, kind),
            BinaryOp::ShiftRight => return self.bitwise(IntOp::ShiftRight, operands, kind),
            BinaryOp::ShiftRightUnsigned => return self.shift_right_unsigned(operands, kind),
        };

        if let Some(int_op) = int_op
            && kind == NumberKind::Int32
            && !self.are_floats_at_hand(operands)
        {
            let ints = operands.map(|operand| self.asm.emit(Op::CheckedToInt32, &[operand]));
            return self.asm.emit(Op::CheckedInt32(int_op), &ints);
        }
        let floats = operands.map(|operand| self.float_operand(operand, kind));
        self.asm.pure(Op::Float64(float_op), &floats)
    }

    /// Floats that have happened to be whole, as those of a `Float64Array` may, cost more to convert
    /// than integer arithmetic saves. A rounded one is meant as an integer, and does not count.
    fn are_floats_at_hand(&self, operands: [Node; 2]) -> bool {
        let graph = &self.asm.graph;
        let is_float = |operand: Node| {
            graph[operand].op == Op::Tag(Rep::Float64)
                && matches!(
                    graph[graph[operand].operand()].op,
                    Op::Float64(FloatOp::Add | FloatOp::Subtract | FloatOp::Multiply)
                        | Op::LoadTyped(_)
                        | Op::CheckedDecodeDouble(_)
                )
        };
        let is_constant = |operand: Node| graph.as_constant(operand).is_some();
        let [left, right] = operands;
        match operands.map(is_float) {
            [true, true] => true,
            [true, false] => is_constant(right),
            [false, true] => is_constant(left),
            [false, false] => false,
        }
    }

    fn bitwise(&mut self, op: IntOp, operands: [Node; 2], kind: NumberKind) -> Node {
        let ints = operands.map(|operand| self.truncated_operand(operand, kind));
        self.asm.pure(Op::Int32(op), &ints)
    }

    /// `>>>` is the one bitwise operator whose result may not fit in an int32.
    fn shift_right_unsigned(&mut self, operands: [Node; 2], kind: NumberKind) -> Node {
        let [bits, count] = operands.map(|operand| self.truncated_operand(operand, kind));
        let shift = Op::Int32(IntOp::ShiftRightUnsigned);
        let result = self.asm.pure(shift, &[bits, count]);

        let constant_count = self.asm.graph.as_int32(count);
        let clears_sign_bit = constant_count.is_some_and(|count| count & 31 != 0);
        if clears_sign_bit {
            result
        } else if kind == NumberKind::Int32 {
            self.asm.check_not_negative(result, ExitReason::Overflow);
            result
        } else {
            self.asm.pure(Op::Uint32ToFloat64, &[result])
        }
    }

    /// An operand as a float64, after a guard that it is of this kind.
    pub(super) fn float_operand(&mut self, value: Node, kind: NumberKind) -> Node {
        if let NumberKind::Any(accepts) = kind {
            return self.asm.emit(Op::CheckedToFloat64(accepts), &[value]);
        }
        if let Some(float) = self.asm.graph.known_number(value, Accepts::Numbers) {
            return float;
        }
        let int = self.asm.emit(Op::CheckedToInt32, &[value]);
        self.asm.pure(Op::Int32ToFloat64, &[int])
    }

    /// ToInt32 of an operand, after a guard that it is of this kind.
    fn truncated_operand(&mut self, value: Node, kind: NumberKind) -> Node {
        // Truncating a float that is at hand is cheaper than checking that it is an integer.
        let is_float = self.asm.graph[value].op == Op::Tag(Rep::Float64);
        let accepts = match kind {
            _ if is_float => Accepts::Numbers,
            NumberKind::Any(accepts) => accepts,
            NumberKind::Int32 | NumberKind::Int32Operands => {
                let int = self.asm.emit(Op::CheckedToInt32, &[value]);
                // `LowBits` tells the passes that a sum which is used only here may wrap.
                return self.asm.pure(Op::LowBits(EXACT_BITS), &[int]);
            }
        };
        self.asm.emit(Op::CheckedTruncate(accepts), &[value])
    }

    /// `+` of two strings, or of a string and a number. Neither conversion runs JavaScript.
    fn try_concatenate(&mut self, operands: [Node; 2], hints: Hints) -> Option<Node> {
        // The hints do not tell the operands apart. Unless one is known to be a string, both might
        // be numbers.
        let has_string = self.is_either(operands, Type::STRING);
        let allowed = if has_string && hints.within(Hints::STRING | Hints::NUMBER) {
            Type::STRING | Type::NUMBER
        } else if hints == Hints::STRING {
            Type::STRING
        } else {
            return None;
        };
        self.check_both(operands, allowed);
        Some(self.generic(Helper::Concatenate, &operands))
    }

    /// Whether at least one operand is known to have this type.
    pub(super) fn is_either(&self, [left, right]: [Node; 2], ty: Type) -> bool {
        self.type_of(left).is(ty) || self.type_of(right).is(ty)
    }

    pub(super) fn check_both(&mut self, [left, right]: [Node; 2], ty: Type) {
        self.asm.check_type(left, ty);
        self.asm.check_type(right, ty);
    }

    pub(super) fn unary(&mut self, op: UnaryOp, value: Node, hints: Hints) -> Node {
        if self.trusts(hints)
            && let Some(result) = self.try_unary(op, value, hints)
        {
            return result;
        }
        self.generic(Helper::Unary(op), &[value])
    }

    fn try_unary(&mut self, op: UnaryOp, value: Node, hints: Hints) -> Option<Node> {
        if let Some(bigint) = self.try_bigint_unary(op, value, hints) {
            return Some(bigint);
        }
        let result = match (op, NumberKind::of(hints)) {
            // Only the conversion of an object can be observed. The access converts any other key.
            (UnaryOp::ToPropertyKey, _) if !hints.intersects(Hints::OBJECT) => {
                self.asm.check_type(value, Type::ANY - Type::OBJECT);
                value
            }
            (UnaryOp::ToString, _) if hints == Hints::STRING => {
                self.asm.check_type(value, Type::STRING);
                value
            }
            (UnaryOp::ToString, _) if hints.within(Hints::NUMBER) => {
                self.asm.check_type(value, Type::NUMBER);
                self.generic(Helper::NumberToString, &[value])
            }
            (UnaryOp::ToPropertyKey | UnaryOp::ToString, _) | (_, None) => return None,

            (UnaryOp::ToNumber | UnaryOp::ToNumeric, Some(kind)) => self.float_operand(value, kind),
            // The checked product fails where `-x` is no int32: at 0 and at the least int32.
            (UnaryOp::Negate, Some(kind @ NumberKind::Int32)) => {
                self.with_constant(BinaryOp::Multiply, value, -1, kind)
            }
            (UnaryOp::Negate, Some(kind)) => {
                let float = self.float_operand(value, kind);
                let negate = Op::Float64Unary(FloatUnaryOp::Negate);
                self.asm.pure(negate, &[float])
            }
            (UnaryOp::BitNot, Some(kind)) => self.with_constant(BinaryOp::BitXor, value, -1, kind),
            (UnaryOp::Increment, Some(kind)) => self.with_constant(BinaryOp::Add, value, 1, kind),
            (UnaryOp::Decrement, Some(kind)) => {
                self.with_constant(BinaryOp::Subtract, value, 1, kind)
            }
        };
        Some(result)
    }

    fn with_constant(&mut self, op: BinaryOp, left: Node, right: i32, kind: NumberKind) -> Node {
        let right = self.asm.constant(right);
        self.arithmetic(op, [left, right], kind)
    }
}
