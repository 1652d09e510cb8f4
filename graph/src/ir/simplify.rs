//! Folding for pinned operators: guards that cannot fail, and loads whose value is known.
//!
//! `CheckedToInt32(Tag[Int32](x))` is `x`, with no guard. `CheckedToInt32(Tag[Float64](x))` is the
//! cheaper guard `CheckedFloat64ToInt32(x)`. The builder asks before it makes a node, and
//! `eliminate` asks again when the node's values have changed.

use tiderace_frontend::tree::BinaryOp;
use tiderace_runtime::ops;

use super::{Accepts, CheckedOp, Field, Graph, Node, Op, Rep, Type};

pub(crate) enum Simplified {
    /// Nothing needs to run. This is the value, if there is one.
    Gone(Option<Node>),
    /// A cheaper guard of one value.
    Guard(Op, Node),
}

impl Graph {
    pub(crate) fn simplify(&mut self, op: Op, values: &[Node]) -> Option<Simplified> {
        let &first = values.first()?;
        match (op, self[first].op) {
            (Op::Check(_), Op::BoolConstant(true)) => Some(Simplified::Gone(None)),
            (Op::CheckedToInt32, Op::Tag(Rep::Float64)) => {
                let float = self[first].operand();
                let simplified = match self.as_converted_int(float) {
                    Some(int) => Simplified::Gone(Some(int)),
                    None => Simplified::Guard(Op::CheckedFloat64ToInt32, float),
                };
                Some(simplified)
            }
            _ => {
                let result = self.known_result(op, values)?;
                Some(Simplified::Gone(Some(result)))
            }
        }
    }

    /// The result of a guard or a load, if it can be had from pure nodes.
    fn known_result(&mut self, op: Op, values: &[Node]) -> Option<Node> {
        let &value = values.first()?;
        let ty = self[value].ty;
        match (op, self[value].op) {
            (Op::CheckedToInt32, _) if ty.is(Type::INT32) => {
                Some(self.pure(Op::UntagInt32, &[value]))
            }
            (Op::CheckedFloat64ToInt32, _) => self.as_converted_int(value),
            (Op::CheckedDecodeDouble(_) | Op::CheckedToFloat64(_), Op::EncodeDouble) => {
                Some(self[value].operand())
            }
            (Op::CheckedToFloat64(accepts), _) => self.known_number(value, accepts),
            (Op::CheckedTruncate(accepts), _) => {
                let number = self.known_number(value, accepts)?;
                Some(self.pure(Op::Truncate, &[number]))
            }
            (Op::CheckedInt32(op), _) => {
                let &[left, right] = values else { return None };
                self.exact_result(op, left, right)
            }
            (Op::CheckedBigIntBits(bits), _) => self.known_bigint_bits(bits, value),
            (Op::CheckedBigInt(op), _) => self.known_bigint(op, value, *values.last()?),
            (Op::HasInChain, _) if !ty.may_be(Type::OBJECT) => Some(self.boolean(false)),
            (Op::Load(Field::StringLength), Op::StringOfUnit) => Some(self.int32(1)),
            (Op::CodeUnitAt, Op::StringOfUnit) => Some(self[value].operand()),
            (Op::Load(field), _) if field.is_immutable() => self.initial_value(value, field),
            _ => None,
        }
    }

    /// A tagged value as a float, if that takes no test.
    pub(crate) fn known_number(&mut self, value: Node, accepts: Accepts) -> Option<Node> {
        let ty = self[value].ty;
        let int = match self[value].op {
            Op::Tag(Rep::Float64) => return Some(self[value].operand()),
            Op::Constant(constant, Type::DOUBLE) => {
                return Some(self.float64(constant.as_number()?));
            }
            _ if ty.is(Type::INT32) => self.pure(Op::UntagInt32, &[value]),
            _ if ty.is(Type::BOOLEAN) && accepts == Accepts::Oddballs => {
                let is_true = self.pure(Op::Truthy, &[value]);
                let one = self.int32(1);
                let zero = self.int32(0);
                self.pure(Op::Select(Rep::Int32), &[is_true, one, zero])
            }
            _ => return None,
        };
        Some(self.pure(Op::Int32ToFloat64, &[int]))
    }

    /// The result of checked arithmetic with a neutral operand, or of two constants.
    fn exact_result(&mut self, op: CheckedOp, left: Node, right: Node) -> Option<Node> {
        let right = self.as_int32(right)?;
        let (op, neutral) = match op {
            CheckedOp::Add => (BinaryOp::Add, Some(0)),
            CheckedOp::Subtract => (BinaryOp::Subtract, Some(0)),
            CheckedOp::Multiply => (BinaryOp::Multiply, Some(1)),
            CheckedOp::Divide => (BinaryOp::Divide, Some(1)),
            CheckedOp::Remainder => (BinaryOp::Remainder, None),
        };
        if neutral == Some(right) {
            return Some(left);
        }
        let left = self.as_int32(left)?;
        let result = ops::number_binary(op, left.into(), right.into());
        Some(self.int32(result.as_int()?))
    }
}
