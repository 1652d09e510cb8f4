//! Operators with their feedback: a quick path for numbers, and otherwise the general definition.

use std::cell::Cell;

use tiderace_frontend::tree::{BinaryOp, CompareOp, UnaryOp};

use crate::feedback::Hints;
use crate::{JsResult, Value, Vm, ops};

#[inline(always)]
pub(super) fn note(slot: &Cell<Hints>, hints: Hints) {
    slot.update(|before| before | hints);
}

/// The result, if the operands are numbers.
#[inline(always)]
pub(super) fn quick_binary(
    op: BinaryOp,
    left: Value,
    right: Value,
    slot: &Cell<Hints>,
) -> Option<Value> {
    let Some((left, right)) = left.as_int().zip(right.as_int()) else {
        if !matches!(
            op,
            BinaryOp::Add
                | BinaryOp::Subtract
                | BinaryOp::Multiply
                | BinaryOp::Divide
                | BinaryOp::BitOr
        ) {
            return None;
        }
        let result = ops::number_binary(op, left.as_number()?, right.as_number()?);
        note(slot, Hints::DOUBLE | Hints::of_result(result));
        return Some(result);
    };
    let result = match op {
        BinaryOp::Add => left.checked_add(right)?,
        BinaryOp::Subtract => left.checked_sub(right)?,
        BinaryOp::Multiply => left
            .checked_mul(right)
            .filter(|&product| product != 0 || (left | right) >= 0)?,
        BinaryOp::Remainder if left >= 0 && right > 0 => left % right,
        BinaryOp::Remainder | BinaryOp::Divide | BinaryOp::Power => return None,
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::ShiftLeft => left.wrapping_shl(right as u32),
        BinaryOp::ShiftRight => left.wrapping_shr(right as u32),
        BinaryOp::ShiftRightUnsigned => {
            i32::try_from((left as u32).wrapping_shr(right as u32)).ok()?
        }
    };
    note(slot, Hints::INT32);
    Some(Value::int(result))
}

#[inline(never)]
pub(super) fn binary(
    vm: &mut Vm,
    op: BinaryOp,
    left: Value,
    right: Value,
    slot: &Cell<Hints>,
) -> JsResult<Value> {
    note(slot, Hints::of(left) | Hints::of(right));
    if let (BinaryOp::Add, Some(left), Some(right)) = (op, left.as_string(), right.as_string()) {
        return left.concat(vm, right).map(Value::from);
    }
    ops::binary(vm, op, left, right).inspect(|&result| note(slot, Hints::of_result(result)))
}

/// Notes the operands even where it gives no answer.
#[inline(always)]
pub(super) fn quick_compare(
    op: CompareOp,
    left: Value,
    right: Value,
    slot: &Cell<Hints>,
) -> Option<bool> {
    if let Some((left, right)) = left.as_int().zip(right.as_int()) {
        note(slot, Hints::INT32);
        return Some(compare_numbers(op, left, right));
    }
    let hints = Hints::of(left) | Hints::of(right);
    note(slot, hints);
    if hints.within(Hints::NUMBER) {
        return Some(compare_numbers(op, left.as_number()?, right.as_number()?));
    }
    let is_interned = |value: Value| value.as_string().is_some_and(|string| string.is_interned());
    let compares_bits = match op {
        CompareOp::StrictEqual => hints != Hints::STRING && hints != Hints::OTHER,
        CompareOp::Equal => hints == Hints::OBJECT || hints == Hints::BOOLEAN,
        _ => return None,
    };
    (compares_bits || (is_interned(left) && is_interned(right))).then_some(left == right)
}

#[inline(always)]
fn compare_numbers<T: PartialOrd>(op: CompareOp, left: T, right: T) -> bool {
    match op {
        CompareOp::Less => left < right,
        CompareOp::LessEqual => left <= right,
        CompareOp::Greater => left > right,
        CompareOp::GreaterEqual => left >= right,
        CompareOp::Equal | CompareOp::StrictEqual => left == right,
    }
}

#[inline(always)]
pub(super) fn quick_unary(op: UnaryOp, value: Value, slot: &Cell<Hints>) -> Option<Value> {
    let int = value.as_int()?;
    let result = match op {
        UnaryOp::Increment => int.checked_add(1)?,
        UnaryOp::Decrement => int.checked_sub(1)?,
        UnaryOp::Negate => int.checked_neg().filter(|_| int != 0)?,
        UnaryOp::BitNot => !int,
        UnaryOp::ToNumber | UnaryOp::ToNumeric | UnaryOp::ToPropertyKey => int,
        UnaryOp::ToString => return None,
    };
    note(slot, Hints::INT32);
    Some(Value::int(result))
}

#[inline(never)]
pub(super) fn unary(vm: &mut Vm, op: UnaryOp, value: Value, slot: &Cell<Hints>) -> JsResult<Value> {
    note(slot, Hints::of(value));
    ops::unary(vm, op, value).inspect(|&result| note(slot, Hints::of_result(result)))
}
