//! Folding for pinned operators: guards that cannot fail, and loads whose value is known.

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
        let &value = values.first()?;
        let inner = self[value].values().first().copied();
        let result = match (op, self[value].op) {
            (Op::Check(_), Op::BoolConstant(true)) => return Some(Simplified::Gone(None)),
            (Op::CheckedToInt32, Op::Tag(Rep::Float64)) => {
                let weaker = Op::CheckedFloat64ToInt32;
                return self
                    .simplify(weaker, &[inner?])
                    .or(Some(Simplified::Guard(weaker, inner?)));
            }
            (Op::CheckedToInt32, _) if self[value].ty.is(Type::INT32) => {
                self.pure(Op::UntagInt32, &[value])
            }
            (Op::CheckedFloat64ToInt32, _) => self.as_converted_int(value)?,
            (Op::CheckedDecodeDouble | Op::CheckedToFloat64(_), Op::EncodeDouble) => inner?,
            (Op::CheckedToFloat64(accepts), _) => self.known_number(value, accepts)?,
            (Op::CheckedTruncate(accepts), _) => {
                let number = self.known_number(value, accepts)?;
                self.pure(Op::Truncate, &[number])
            }
            (Op::CheckedInt32(op), _) => self.exact_result(op, value, values[1])?,
            (Op::HasInChain, _) if !self[value].ty.may_be(Type::OBJECT) => self.boolean(false),
            (Op::Load(Field::StringLength), Op::StringOfUnit) => self.int32(1),
            (Op::CodeUnitAt, Op::StringOfUnit) => inner?,
            (Op::Load(field), _) if field.is_immutable() => self.initial_value(value, field)?,
            _ => return None,
        };
        Some(Simplified::Gone(Some(result)))
    }

    /// A tagged value as a float, if that takes no test.
    pub(crate) fn known_number(&mut self, value: Node, accepts: Accepts) -> Option<Node> {
        let int = match self[value].op {
            Op::Tag(Rep::Float64) => return Some(self[value].operand()),
            Op::Constant(constant, Type::DOUBLE) => {
                return Some(self.float64(constant.as_number()?));
            }
            _ if self[value].ty.is(Type::INT32) => self.pure(Op::UntagInt32, &[value]),
            _ if self[value].ty.is(Type::BOOLEAN) && accepts == Accepts::Oddballs => {
                let operands = [
                    self.pure(Op::Truthy, &[value]),
                    self.int32(1),
                    self.int32(0),
                ];
                self.pure(Op::Select(Rep::Int32), &operands)
            }
            _ => return None,
        };
        Some(self.pure(Op::Int32ToFloat64, &[int]))
    }

    fn exact_result(&mut self, op: CheckedOp, left: Node, right: Node) -> Option<Node> {
        let op = match (op, self.as_int32(right)?) {
            (CheckedOp::Add | CheckedOp::Subtract, 0)
            | (CheckedOp::Multiply | CheckedOp::Divide, 1) => {
                return Some(left);
            }
            (CheckedOp::Add, _) => BinaryOp::Add,
            (CheckedOp::Subtract, _) => BinaryOp::Subtract,
            (CheckedOp::Multiply, _) => BinaryOp::Multiply,
            (CheckedOp::Divide, _) => BinaryOp::Divide,
            (CheckedOp::Remainder, _) => BinaryOp::Remainder,
        };
        let result = ops::number_binary(
            op,
            self.as_int32(left)?.into(),
            self.as_int32(right)?.into(),
        );
        result.as_int().map(|int| self.int32(int))
    }
}
