//! Constant folding and algebra for pure operators.
//!
//! Each rule looks at an operator and at the operators and types of its values, and gives a
//! simpler node: `UntagInt32(Tag[Int32](x))` is `x`, and `Is[string](x)` is false if `x` is a
//! number. The rules run when a node is made, and again whenever `eliminate` finds that its inputs
//! have changed. An operator without a rule simply stays.
//!
//! No rule looks inside a cell, so any thread may fold.

use tiderace_runtime::object::ElementType;
use tiderace_runtime::{Value, ops};

use super::{Comparison, Field, FloatOp, FloatUnaryOp, Graph, IntOp, Node, Op, Rep, Type};

impl Graph {
    /// A simpler node with the same value.
    pub(super) fn fold(&mut self, op: Op, values: &[Node]) -> Option<Node> {
        match (op, values) {
            (Op::FrameState(_) | Op::VirtualCell(..), _) => None,
            (Op::Select(_), &[condition, yes, no]) => self.fold_select(condition, yes, no),
            (Op::Tag(_), &[value]) => self.fold_tag(value),
            (Op::Truncate, &[float]) => self.fold_truncation(float),
            (Op::Float64Unary(op), &[float]) => self.fold_float64_unary(op, float),
            (Op::Truthy, &[value]) => self.fold_truthy(value),
            (Op::Not | Op::Is(_) | Op::IsShape(_) | Op::IsTypedArray(_), &[value]) => {
                self.fold_test(op, value)
            }
            (_, &[value]) => self.fold_conversion(op, value),
            (Op::Int32(op), &[left, right]) => self.fold_int32(op, left, right),
            (Op::Float64(op), &[left, right]) => self.fold_float64(op, left, right),
            (Op::StrictEqual, &[left, right]) => self.fold_strict_equality(left, right),
            (Op::EqualsAtom(length, unit), &[value, atom]) => {
                self.fold_atom_equality(value, atom, length, unit)
            }
            (_, &[left, right]) => self.fold_comparison(op, left, right),
            _ => None,
        }
    }

    fn fold_select(&self, condition: Node, yes: Node, no: Node) -> Option<Node> {
        match self.as_bool(condition) {
            Some(true) => Some(yes),
            Some(false) => Some(no),
            None => (yes == no).then_some(yes),
        }
    }

    fn fold_tag(&mut self, value: Node) -> Option<Node> {
        match self[value].op {
            Op::Int32Constant(int) => Some(self.constant(int.into())),
            Op::Float64Constant(bits) => Some(self.constant(f64::from_bits(bits).into())),
            Op::BoolConstant(boolean) => Some(self.constant(boolean.into())),
            Op::Int32ToFloat64 => Some(self.tag(self[value].operand())),
            Op::Truthy => {
                let tested = self[value].operand();
                self[tested].ty.is(Type::BOOLEAN).then_some(tested)
            }
            _ => None,
        }
    }

    fn fold_truncation(&mut self, float: Node) -> Option<Node> {
        match self[float].op {
            Op::Float64Constant(bits) => Some(self.int32(ops::to_int32(f64::from_bits(bits)))),
            Op::Float64Unary(FloatUnaryOp::Trunc) => {
                Some(self.pure(Op::Truncate, &[self[float].operand()]))
            }
            _ => self.truncate_on_integers(float),
        }
    }

    fn fold_float64_unary(&mut self, op: FloatUnaryOp, float: Node) -> Option<Node> {
        if let Some(number) = self.as_float64(float) {
            return Some(self.float64(op.apply(number)));
        }
        let rounds = matches!(
            op,
            FloatUnaryOp::Floor | FloatUnaryOp::Ceil | FloatUnaryOp::Trunc
        );
        let is_integer = self[float].op == Op::Int32ToFloat64;
        (rounds && is_integer).then_some(float)
    }

    fn fold_conversion(&mut self, op: Op, value: Node) -> Option<Node> {
        let folded = match (op, self[value].op) {
            (Op::UntagInt32, Op::Tag(Rep::Int32)) => self[value].operand(),
            (Op::UntagInt32, Op::Constant(constant, _)) => self.int32(constant.as_int()?),
            (Op::Int32ToFloat64, Op::Int32Constant(int)) => self.float64(int.into()),
            (Op::Uint32ToFloat64, Op::Int32Constant(int)) => self.float64((int as u32).into()),
            // These have no check that could be dropped.
            (Op::LowBits(_), Op::Int32Constant(_) | Op::Int32(_)) => value,
            (Op::LowBits(_), Op::LowBits(_) | Op::LoadTyped(_)) => value,
            (Op::DecodeElement, Op::EncodeDouble) => self.tag(self[value].operand()),
            (Op::DecodeElement, Op::Tag(_) | Op::Constant(..) | Op::Allocate(_)) => value,
            _ => return None,
        };
        Some(folded)
    }

    fn fold_test(&mut self, op: Op, value: Node) -> Option<Node> {
        let ty = self[value].ty;
        let answer = match (op, self[value].op) {
            (Op::Not, Op::Not) => return Some(self[value].operand()),
            (Op::Not, Op::BoolConstant(boolean)) => !boolean,
            (Op::Is(asked), _) => ty.decides(asked)?,
            (Op::IsShape(shapes), Op::ShapeConstant(shape)) => {
                self.tables[shapes].ids.contains(&shape)
            }
            (Op::IsTypedArray(_), _) if !ty.may_be(Type::OTHER_OBJECT) => false,
            _ => return None,
        };
        Some(self.boolean(answer))
    }

    fn fold_truthy(&mut self, value: Node) -> Option<Node> {
        let ty = self[value].ty;
        let folded = match self[value].op {
            Op::Tag(Rep::Bool) => self[value].operand(),
            Op::Tag(Rep::Int32) => {
                let int = self[value].operand();
                let zero = self.int32(0);
                let is_zero = self.pure(Op::CompareInt32(Comparison::Equal), &[int, zero]);
                self.pure(Op::Not, &[is_zero])
            }
            // `0 < |x|` is false for both zeros and for NaN.
            Op::Tag(Rep::Float64) => {
                let float = self[value].operand();
                let zero = self.float64(0.0);
                let magnitude = self.pure(Op::Float64Unary(FloatUnaryOp::Abs), &[float]);
                self.pure(Op::CompareFloat64(Comparison::Less), &[zero, magnitude])
            }
            Op::Constant(constant, _) if !ty.may_be(Type::CELL) => {
                self.boolean(constant.is_truthy())
            }
            _ if ty.is(Type::OBJECT | Type::NULLISH) => self.boolean(ty.decides(Type::OBJECT)?),
            _ => return None,
        };
        Some(folded)
    }

    fn fold_int32(&mut self, op: IntOp, left: Node, right: Node) -> Option<Node> {
        let right = self.as_int32(right)?;
        if let Some(left) = self.as_int32(left) {
            return Some(self.int32(op.apply(left, right)));
        }
        if op == IntOp::Add
            && self[left].op == Op::Int32(IntOp::Add)
            && let [base, addend] = self[left].operands()
            && let Some(addend) = self.as_int32(addend)
        {
            let sum = self.int32(addend.wrapping_add(right));
            return Some(self.pure(Op::Int32(op), &[base, sum]));
        }
        if op == IntOp::ShiftRight
            && let Some(narrow) = self.needlessly_extended(left, right)
        {
            return Some(narrow);
        }

        let zero_is_neutral = matches!(
            op,
            IntOp::Or | IntOp::Subtract | IntOp::ShiftRight | IntOp::ShiftRightUnsigned
        );
        (zero_is_neutral && right == 0).then_some(left)
    }

    /// The `x` of `x << count >> count`, if it was loaded with its sign extended already.
    fn needlessly_extended(&self, shifted: Node, count: i32) -> Option<Node> {
        if self[shifted].op != Op::Int32(IntOp::ShiftLeft) {
            return None;
        }
        let [narrow, left_count] = self[shifted].operands();
        let spare_bits = match self[narrow].op {
            Op::LoadTyped(ElementType::Int8) => 24,
            Op::LoadTyped(ElementType::Int16) => 16,
            _ => return None,
        };
        (self.as_int32(left_count)? == count && (0..=spare_bits).contains(&count)).then_some(narrow)
    }

    fn fold_float64(&mut self, op: FloatOp, left: Node, right: Node) -> Option<Node> {
        if op == FloatOp::Remainder
            && let Some(remainder) = self.unsigned_remainder(left, right)
        {
            return Some(self.pure(Op::Int32ToFloat64, &[remainder]));
        }
        if op == FloatOp::Multiply && self.as_float64(left) == Some(1.0) {
            return Some(right);
        }
        if matches!(op, FloatOp::Multiply | FloatOp::Divide) && self.as_float64(right) == Some(1.0)
        {
            return Some(left);
        }

        let integers = self.as_converted_ints(left, right);
        let numbers = self.as_float64(left).zip(self.as_float64(right));
        let apply: fn(f64, f64) -> f64 = match op {
            FloatOp::Min => return Some(self.float_of_int32(IntOp::Min, integers?)),
            FloatOp::Max => return Some(self.float_of_int32(IntOp::Max, integers?)),
            FloatOp::Add => |left, right| left + right,
            FloatOp::Subtract => |left, right| left - right,
            FloatOp::Multiply => |left, right| left * right,
            FloatOp::Divide => |left, right| left / right,
            FloatOp::Remainder => |left, right| ops::remainder(left, right),
            FloatOp::Power => |left, right| ops::power(left, right),
        };
        let (left, right) = numbers?;
        Some(self.float64(apply(left, right)))
    }

    fn unsigned_remainder(&mut self, dividend: Node, divisor: Node) -> Option<Node> {
        let divisor = Value::number(self.as_float64(divisor)?).as_int()?;
        if divisor <= 0 || self[dividend].op != Op::Uint32ToFloat64 {
            return None;
        }
        let bits = self[dividend].operand();
        Some(self.pure(Op::Uint32Remainder(divisor as u32), &[bits]))
    }

    fn float_of_int32(&mut self, op: IntOp, operands: [Node; 2]) -> Node {
        let result = self.pure(Op::Int32(op), &operands);
        self.pure(Op::Int32ToFloat64, &[result])
    }

    /// The int32 that a float holds exactly, if it is a conversion or a constant.
    pub(super) fn as_converted_int(&mut self, float: Node) -> Option<Node> {
        if self[float].op == Op::Int32ToFloat64 {
            return Some(self[float].operand());
        }
        let int = Value::number(self.as_float64(float)?).as_int()?;
        Some(self.int32(int))
    }

    /// The bits of the uint32 that a float holds exactly, if it is a conversion or a constant.
    pub(crate) fn as_converted_uint(&mut self, float: Node) -> Option<Node> {
        if self[float].op == Op::Uint32ToFloat64 {
            return Some(self[float].operand());
        }
        let constant = self.as_uint32_constant(float)?;
        Some(self.int32(constant as i32))
    }

    pub(crate) fn is_converted_uint(&self, float: Node) -> bool {
        self[float].op == Op::Uint32ToFloat64 || self.as_uint32_constant(float).is_some()
    }

    fn as_uint32_constant(&self, float: Node) -> Option<u32> {
        let number = self.as_float64(float)?;
        let unsigned = number as u32;
        (f64::from(unsigned).to_bits() == number.to_bits()).then_some(unsigned)
    }

    fn as_converted_ints(&mut self, left: Node, right: Node) -> Option<[Node; 2]> {
        Some([self.as_converted_int(left)?, self.as_converted_int(right)?])
    }

    fn fold_comparison(&mut self, op: Op, left: Node, right: Node) -> Option<Node> {
        let left_type = self[left].ty;
        let right_type = self[right].ty;
        let answer = match op {
            Op::CompareInt32(comparison) if left == right => comparison.holds(0, 0),
            Op::CompareInt32(Comparison::Less) if self.is_never_below(left, right) => false,
            Op::CompareInt32(Comparison::LessEqual) if self.is_never_below(right, left) => true,
            Op::CompareInt32(comparison) => {
                comparison.holds(self.as_int32(left)?, self.as_int32(right)?)
            }
            Op::CompareFloat64(comparison) => {
                if let Some(operands) = self.as_converted_ints(left, right) {
                    return Some(self.pure(Op::CompareInt32(comparison), &operands));
                }
                comparison.holds(self.as_float64(left)?, self.as_float64(right)?)
            }
            Op::InBounds(_) => (self.as_int32(left)? as u32) < self.as_int32(right)? as u32,
            Op::SameBits if left == right => true,
            Op::SameBits if !left_type.may_be(right_type) => false,
            Op::SameBits if self.are_distinct(left, right) => false,
            // Only `null == undefined` holds between different bits.
            Op::LooselySame
                if !left_type.may_be(Type::NULLISH) || !right_type.may_be(Type::NULLISH) =>
            {
                return Some(self.pure(Op::SameBits, &[left, right]));
            }
            Op::IsClosureOf if !left_type.may_be(Type::CLOSURE) => false,
            Op::IsClosureOf => self.initial_value(left, Field::ClosureData)? == right,
            _ => return None,
        };
        Some(self.boolean(answer))
    }

    /// Whether `int` cannot be negative, and `limit` is a constant that is not positive.
    fn is_never_below(&self, int: Node, limit: Node) -> bool {
        let constant_operand = || self.as_int32(*self[int].values().last()?);
        let is_natural = match self[int].op {
            Op::LoadTyped(ElementType::Uint8 | ElementType::Uint16) | Op::CodeUnitAt => true,
            Op::Int32(IntOp::And) => constant_operand().is_some_and(|mask| mask >= 0),
            Op::Int32(IntOp::ShiftRightUnsigned) => {
                constant_operand().is_some_and(|count| count & 31 != 0)
            }
            _ => false,
        };
        is_natural && self.as_int32(limit).is_some_and(|limit| limit <= 0)
    }

    fn fold_strict_equality(&mut self, left: Node, right: Node) -> Option<Node> {
        let left_type = self[left].ty;
        let right_type = self[right].ty;
        if left_type.is(Type::IDENTITY) || right_type.is(Type::IDENTITY) {
            return Some(self.pure(Op::SameBits, &[left, right]));
        }

        let equal = Op::CompareInt32(Comparison::Equal);
        if left_type.is(Type::INT32) && right_type.is(Type::INT32) {
            let operands = [left, right].map(|operand| self.pure(Op::UntagInt32, &[operand]));
            return Some(self.pure(equal, &operands));
        }
        if self[left].op == Op::StringOfUnit && self[right].op == Op::StringOfUnit {
            return Some(self.pure(equal, &[self[left].operand(), self[right].operand()]));
        }

        // An int32 can equal a double: 0 and -0.
        let are_numbers = left_type.may_be(Type::NUMBER) && right_type.may_be(Type::NUMBER);
        if are_numbers || left_type.may_be(right_type) {
            return None;
        }
        Some(self.boolean(false))
    }

    fn fold_atom_equality(
        &mut self,
        value: Node,
        atom: Node,
        length: u32,
        unit: u16,
    ) -> Option<Node> {
        if value == atom || !self[value].ty.may_be(Type::STRING) {
            return Some(self.boolean(value == atom));
        }
        if self[value].op != Op::StringOfUnit {
            return None;
        }
        if length != 1 {
            return Some(self.boolean(false));
        }
        let units = [self[value].operand(), self.int32(unit.into())];
        Some(self.pure(Op::CompareInt32(Comparison::Equal), &units))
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
