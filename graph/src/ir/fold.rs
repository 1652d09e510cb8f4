//! Constant folding and algebra for pure operators. It never looks inside a cell, so any thread may
//! run it.

use tiderace_runtime::tuning::passes::MAX_WRAPPED_DEPTH;
use tiderace_runtime::{Value, ops};

use super::{Comparison, Field, FloatOp, FloatUnaryOp, Graph, IntOp, Node, Op, Rep, Type};

/// A double holds every integer with this many bits of magnitude.
pub(crate) const EXACT_BITS: u8 = 53;
/// The bits of magnitude of an int32 or a uint32.
pub(crate) const WORD_BITS: u8 = 32;

impl Graph {
    /// A simpler node with the same value.
    pub(super) fn fold(&mut self, op: Op, values: &[Node]) -> Option<Node> {
        match (op, values) {
            (Op::FrameState(_) | Op::VirtualCell(..), _) => None,
            (Op::Select(_), &[condition, yes, no]) => match self.as_bool(condition) {
                Some(holds) => Some(if holds { yes } else { no }),
                None => (yes == no).then_some(yes),
            },
            (_, &[value]) => self
                .fold_conversion(op, value)
                .or_else(|| self.fold_test(op, value)),
            (Op::Int32(op), &[left, right]) => self.fold_int32(op, left, right),
            (Op::Float64(op), &[left, right]) => self.fold_float64(op, left, right),
            (_, &[left, right]) => self.fold_comparison(op, left, right),
            _ => None,
        }
    }

    fn fold_conversion(&mut self, op: Op, value: Node) -> Option<Node> {
        let inner = self[value].values().first().copied();
        Some(match (op, self[value].op) {
            (Op::Tag(_), Op::Int32Constant(int)) => self.constant(int.into()),
            (Op::Tag(_), Op::Float64Constant(bits)) => self.constant(f64::from_bits(bits).into()),
            (Op::Tag(_), Op::BoolConstant(boolean)) => self.constant(boolean.into()),
            (Op::Tag(_), Op::Int32ToFloat64) => self.tag(inner?),
            (Op::Tag(_), Op::Truthy) if self[inner?].ty.is(Type::BOOLEAN) => inner?,
            (Op::UntagInt32, Op::Tag(Rep::Int32)) => inner?,
            (Op::UntagInt32, Op::Constant(constant, _)) => self.int32(constant.as_int()?),
            (Op::Int32ToFloat64, Op::Int32Constant(int)) => self.float64(int.into()),
            (Op::Uint32ToFloat64, Op::Int32Constant(int)) => self.float64((int as u32).into()),
            (Op::Truncate, Op::Float64Constant(bits)) => {
                self.int32(ops::to_int32(f64::from_bits(bits)))
            }
            (Op::Truncate, Op::Float64Unary(FloatUnaryOp::Trunc)) => self.pure(op, &[inner?]),
            (Op::Truncate, _) => {
                let spare_bits = EXACT_BITS - self.integer_bits(value, MAX_WRAPPED_DEPTH)?;
                self.wrap(value, spare_bits)
            }
            // These have no check that could be dropped.
            (
                Op::LowBits(_),
                Op::Int32Constant(_) | Op::Int32(_) | Op::LowBits(_) | Op::LoadTyped(_),
            ) => value,
            (Op::DecodeElement, Op::EncodeDouble) => self.tag(inner?),
            (Op::DecodeElement, Op::Tag(_) | Op::Constant(..) | Op::Allocate(_)) => value,
            (Op::Float64Unary(op), Op::Float64Constant(bits)) => {
                self.float64(op.apply(f64::from_bits(bits)))
            }
            (
                Op::Float64Unary(FloatUnaryOp::Floor | FloatUnaryOp::Ceil | FloatUnaryOp::Trunc),
                Op::Int32ToFloat64,
            ) => value,
            _ => return None,
        })
    }

    /// The bits of magnitude of a float that is made from integers alone, by arithmetic that is
    /// exact.
    fn integer_bits(&self, node: Node, depth: u32) -> Option<u8> {
        let operand =
            |index: usize| self.integer_bits(self[node].values()[index], depth.checked_sub(1)?);
        let bits = match self[node].op {
            Op::Int32ToFloat64 | Op::Uint32ToFloat64 => WORD_BITS,
            Op::Float64Constant(bits) => {
                let number = f64::from_bits(bits);
                if number.fract() != 0.0 {
                    return None;
                }
                (u64::BITS - (number.abs() as u64).leading_zeros()) as u8
            }
            Op::Float64(FloatOp::Add | FloatOp::Subtract) => operand(0)?.max(operand(1)?) + 1,
            Op::Float64(FloatOp::Multiply) => operand(0)? + operand(1)?,
            _ => return None,
        };
        (bits <= EXACT_BITS).then_some(bits)
    }

    /// The low 32 bits of such a float, computed on integers.
    ///
    /// Each integer that it starts from may be `spare_bits` larger than an int32. The whole then
    /// grows by no more than that, because a product of two such integers has too many bits to get
    /// here.
    fn wrap(&mut self, node: Node, spare_bits: u8) -> Node {
        let op = match self[node].op {
            Op::Float64(FloatOp::Add) => IntOp::Add,
            Op::Float64(FloatOp::Subtract) => IntOp::Subtract,
            Op::Float64(_) => IntOp::Multiply,
            Op::Float64Constant(bits) => return self.int32(ops::to_int32(f64::from_bits(bits))),
            _ => return self.pure(Op::LowBits(WORD_BITS + spare_bits), &[self[node].operand()]),
        };
        let operands = self[node]
            .operands::<2>()
            .map(|operand| self.wrap(operand, spare_bits));
        self.pure(Op::Int32(op), &operands)
    }

    fn fold_test(&mut self, op: Op, value: Node) -> Option<Node> {
        let (ty, inner) = (self[value].ty, self[value].values().first().copied());
        let answer = match (op, self[value].op) {
            (Op::Not, Op::BoolConstant(boolean)) => !boolean,
            (Op::Not, Op::Not) | (Op::Truthy, Op::Tag(Rep::Bool)) => return inner,
            (Op::Is(asked), _) => ty.decides(asked)?,
            (Op::IsShape(shapes), Op::ShapeConstant(shape)) => {
                self.tables[shapes].ids.contains(&shape)
            }
            (Op::IsTypedArray(_), _) if !ty.may_be(Type::OTHER_OBJECT) => false,
            (Op::Truthy, Op::Constant(constant, _)) if !ty.may_be(Type::CELL) => {
                constant.is_truthy()
            }
            (Op::Truthy, Op::Tag(Rep::Int32)) => {
                let zero = self.int32(0);
                let is_zero = self.pure(Op::CompareInt32(Comparison::Equal), &[inner?, zero]);
                return Some(self.pure(Op::Not, &[is_zero]));
            }
            (Op::Truthy, Op::Tag(Rep::Float64)) => {
                let operands = [
                    self.float64(0.0),
                    self.pure(Op::Float64Unary(FloatUnaryOp::Abs), &[inner?]),
                ];
                return Some(self.pure(Op::CompareFloat64(Comparison::Less), &operands));
            }
            (Op::Truthy, _) if ty.is(Type::OBJECT | Type::NULLISH) => ty.decides(Type::OBJECT)?,
            _ => return None,
        };
        Some(self.boolean(answer))
    }

    fn fold_int32(&mut self, op: IntOp, left: Node, right: Node) -> Option<Node> {
        let right = self.as_int32(right)?;
        if let Some(left) = self.as_int32(left) {
            return Some(self.int32(op.apply(left, right)));
        }
        let keeps_bits = matches!(
            op,
            IntOp::Or | IntOp::ShiftRight | IntOp::ShiftRightUnsigned
        ) && right == 0;
        keeps_bits.then_some(left)
    }

    fn fold_float64(&mut self, op: FloatOp, left: Node, right: Node) -> Option<Node> {
        if let (FloatOp::Min | FloatOp::Max, Some(operands)) =
            (op, self.as_converted_ints([left, right]))
        {
            let extreme = self.pure(
                Op::Int32(if op == FloatOp::Min {
                    IntOp::Min
                } else {
                    IntOp::Max
                }),
                &operands,
            );
            return Some(self.pure(Op::Int32ToFloat64, &[extreme]));
        }
        let (left, right) = self.as_float64(left).zip(self.as_float64(right))?;
        Some(self.float64(match op {
            FloatOp::Add => left + right,
            FloatOp::Subtract => left - right,
            FloatOp::Multiply => left * right,
            FloatOp::Divide => left / right,
            FloatOp::Remainder => ops::remainder(left, right),
            FloatOp::Power => ops::power(left, right),
            FloatOp::Min | FloatOp::Max => return None,
        }))
    }

    /// The int32 that a float holds exactly, if that is plain to see.
    pub(super) fn as_converted_int(&mut self, float: Node) -> Option<Node> {
        match self[float].op {
            Op::Int32ToFloat64 => Some(self[float].operand()),
            _ => Value::number(self.as_float64(float)?)
                .as_int()
                .map(|int| self.int32(int)),
        }
    }

    fn as_converted_ints(&mut self, [left, right]: [Node; 2]) -> Option<[Node; 2]> {
        Some([self.as_converted_int(left)?, self.as_converted_int(right)?])
    }

    fn fold_comparison(&mut self, op: Op, left: Node, right: Node) -> Option<Node> {
        let types = [self[left].ty, self[right].ty];
        let ints = self.as_int32(left).zip(self.as_int32(right));
        let answer = match op {
            Op::CompareInt32(comparison) if left == right => comparison.holds(0, 0),
            Op::CompareInt32(comparison) => {
                ints.map(|(left, right)| comparison.holds(left, right))?
            }
            Op::CompareFloat64(comparison) => match self.as_converted_ints([left, right]) {
                Some(operands) => return Some(self.pure(Op::CompareInt32(comparison), &operands)),
                None => comparison.holds(self.as_float64(left)?, self.as_float64(right)?),
            },
            Op::InBounds(_) => ints.map(|(index, length)| (index as u32) < length as u32)?,
            Op::SameBits if left == right => true,
            Op::SameBits if !types[0].may_be(types[1]) || self.are_distinct(left, right) => false,
            Op::LooselySame if types.iter().any(|ty| !ty.may_be(Type::NULLISH)) => {
                return Some(self.pure(Op::SameBits, &[left, right]));
            }
            Op::StrictEqual if types.iter().any(|ty| ty.is(Type::IDENTITY)) => {
                return Some(self.pure(Op::SameBits, &[left, right]));
            }
            Op::StrictEqual => return self.fold_strict_equality(left, right),
            Op::IsClosureOf if !types[0].may_be(Type::CLOSURE) => false,
            Op::IsClosureOf => self.initial_value(left, Field::ClosureData)? == right,
            _ => return None,
        };
        Some(self.boolean(answer))
    }

    fn fold_strict_equality(&mut self, left: Node, right: Node) -> Option<Node> {
        let equal = Op::CompareInt32(Comparison::Equal);
        if self[left].ty.is(Type::INT32) && self[right].ty.is(Type::INT32) {
            let operands = [left, right].map(|operand| self.pure(Op::UntagInt32, &[operand]));
            return Some(self.pure(equal, &operands));
        }
        if self[left].op == Op::StringOfUnit && self[right].op == Op::StringOfUnit {
            return Some(self.pure(equal, &[self[left].operand(), self[right].operand()]));
        }
        let widened = |ty: Type| {
            if ty.may_be(Type::NUMBER) {
                ty | Type::NUMBER
            } else {
                ty
            }
        };
        (!widened(self[left].ty).may_be(self[right].ty)).then(|| self.boolean(false))
    }

    /// Whether two different nodes can never have the same bits.
    pub(crate) fn are_distinct(&self, left: Node, right: Node) -> bool {
        match (self[left].op, self[right].op) {
            (Op::Constant(..), Op::Constant(..)) => true,
            (Op::Allocate(_), other) | (other, Op::Allocate(_)) => {
                matches!(other, Op::Allocate(_) | Op::Constant(..) | Op::Parameter(_))
            }
            _ => false,
        }
    }
}

impl IntOp {
    fn apply(self, left: i32, right: i32) -> i32 {
        match self {
            IntOp::Add => left.wrapping_add(right),
            IntOp::Subtract => left.wrapping_sub(right),
            IntOp::Multiply => left.wrapping_mul(right),
            IntOp::And => left & right,
            IntOp::Or => left | right,
            IntOp::Xor => left ^ right,
            IntOp::ShiftLeft => left.wrapping_shl(right as u32),
            IntOp::ShiftRight => left.wrapping_shr(right as u32),
            IntOp::ShiftRightUnsigned => (left as u32).wrapping_shr(right as u32) as i32,
            IntOp::Min => left.min(right),
            IntOp::Max => left.max(right),
            IntOp::MaxUnsigned => (left as u32).max(right as u32) as i32,
        }
    }
}

impl FloatUnaryOp {
    fn apply(self, number: f64) -> f64 {
        match self {
            FloatUnaryOp::Negate => -number,
            FloatUnaryOp::Abs => number.abs(),
            FloatUnaryOp::Sqrt => number.sqrt(),
            FloatUnaryOp::Floor => number.floor(),
            FloatUnaryOp::Ceil => number.ceil(),
            FloatUnaryOp::Trunc => number.trunc(),
            FloatUnaryOp::RoundToEven => number.round_ties_even(),
            FloatUnaryOp::RoundToFloat32 => f64::from(number as f32),
        }
    }
}
