//! The arithmetic, bitwise and converting operators.

use tiderace_frontend::tree::{BinaryOp, UnaryOp};

use super::{PreferredType, power, remainder, to_int32};
use crate::{JsResult, Value, Vm, bigint};

/// [ApplyStringOrNumericBinaryOperator](https://tc39.es/ecma262/#sec-applystringornumericbinaryoperator)
pub fn binary(vm: &mut Vm, op: BinaryOp, mut left: Value, mut right: Value) -> JsResult<Value> {
    if let (Some(left), Some(right)) = (left.as_number(), right.as_number()) {
        return Ok(number_binary(op, left, right));
    }
    if let (Some(left), Some(right)) = (left.as_bigint(), right.as_bigint()) {
        return bigint::binary(vm, op, left, right).map(Value::from);
    }
    if op == BinaryOp::Add {
        left = left.to_primitive(vm, PreferredType::Default)?;
        right = right.to_primitive(vm, PreferredType::Default)?;
        if left.as_string().is_some() || right.as_string().is_some() {
            let (left, right) = (left.to_js_string(vm)?, right.to_js_string(vm)?);
            return left.concat(vm, right).map(Value::from);
        }
    }
    let (left, right) = (left.to_numeric(vm)?, right.to_numeric(vm)?);
    match (
        left.as_number().zip(right.as_number()),
        left.as_bigint().zip(right.as_bigint()),
    ) {
        (Some((left, right)), _) => Ok(number_binary(op, left, right)),
        (_, Some((left, right))) => bigint::binary(vm, op, left, right).map(Value::from),
        _ => Err(vm.type_error("Cannot mix BigInt and other types, use explicit conversions")),
    }
}

#[inline(always)]
pub fn number_binary(op: BinaryOp, left: f64, right: f64) -> Value {
    match op {
        BinaryOp::Add => (left + right).into(),
        BinaryOp::Subtract => (left - right).into(),
        BinaryOp::Multiply => (left * right).into(),
        BinaryOp::Divide => (left / right).into(),
        BinaryOp::Remainder => remainder(left, right).into(),
        BinaryOp::Power => power(left, right).into(),
        BinaryOp::BitAnd => (to_int32(left) & to_int32(right)).into(),
        BinaryOp::BitOr => (to_int32(left) | to_int32(right)).into(),
        BinaryOp::BitXor => (to_int32(left) ^ to_int32(right)).into(),
        BinaryOp::ShiftLeft => to_int32(left).wrapping_shl(to_int32(right) as u32).into(),
        BinaryOp::ShiftRight => to_int32(left).wrapping_shr(to_int32(right) as u32).into(),
        BinaryOp::ShiftRightUnsigned => (to_int32(left) as u32)
            .wrapping_shr(to_int32(right) as u32)
            .into(),
    }
}

pub fn unary(vm: &mut Vm, op: UnaryOp, value: Value) -> JsResult<Value> {
    let mut numeric = |on_number: fn(f64) -> f64| {
        let numeric = value.to_numeric(vm)?;
        match numeric.as_bigint() {
            Some(operand) => Ok(bigint::unary(vm, op, operand).into()),
            None => numeric.to_number(vm).map(|number| on_number(number).into()),
        }
    };
    match op {
        UnaryOp::Negate => numeric(|number| -number),
        UnaryOp::BitNot => numeric(|number| f64::from(!to_int32(number))),
        UnaryOp::Increment => numeric(|number| number + 1.0),
        UnaryOp::Decrement => numeric(|number| number - 1.0),
        UnaryOp::ToNumeric => value.to_numeric(vm),
        UnaryOp::ToNumber => value.to_number(vm).map(Value::number),
        UnaryOp::ToString => value.to_js_string(vm).map(Value::from),
        // Any primitive is as good as its key, since converting it again cannot be observed.
        UnaryOp::ToPropertyKey => value.to_primitive(vm, PreferredType::String),
    }
}
