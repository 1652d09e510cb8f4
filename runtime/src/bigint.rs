//! BigInt values and their operators.

use std::cmp::Ordering;

use num_bigint::BigInt;
use num_traits::{FromPrimitive, Signed, ToPrimitive, Zero};
use tiderace_frontend::tree::BinaryOp;

use crate::heap::{CellKind, Gc, Header, cell_type, trace_fields};
use crate::object::ShapeId;
use crate::{JsResult, Vm};

/// The most bits in a BigInt. One operation cannot be interrupted, and at this size none takes
/// long.
pub const MAX_BIGINT_BITS: u64 = 1 << 20;

#[repr(C)]
pub struct JsBigInt {
    header: Header,
    pub value: BigInt,
}

cell_type!(JsBigInt, CellKind::BigInt);
trace_fields! {
    JsBigInt {}
    no_cells { header, value }
    external_bytes: |bigint| bigint.value.bits() as usize / 8
}

impl JsBigInt {
    pub fn new(vm: &mut Vm, value: BigInt) -> Gc<JsBigInt> {
        vm.heap.note_external_bytes(value.bits() as usize / 8);
        vm.allocate(
            JsBigInt {
                header: Header::new(CellKind::BigInt, ShapeId::BIGINT.0, 0),
                value,
            },
            0,
        )
    }
}

pub fn check_bits(vm: &mut Vm, bits: u64) -> JsResult<()> {
    if bits > MAX_BIGINT_BITS {
        Err(vm.range_error("Maximum BigInt size exceeded"))
    } else {
        Ok(())
    }
}

pub(crate) fn binary(
    vm: &mut Vm,
    op: BinaryOp,
    left: &BigInt,
    right: &BigInt,
) -> JsResult<Gc<JsBigInt>> {
    vm.poll()?;
    let amount = right.magnitude().to_u64().unwrap_or(u64::MAX);
    let result = match op {
        BinaryOp::Add => left + right,
        BinaryOp::Subtract => left - right,
        BinaryOp::Multiply => left * right,
        BinaryOp::Divide | BinaryOp::Remainder if right.is_zero() => {
            return Err(vm.range_error("Division by zero"));
        }
        BinaryOp::Divide => left / right,
        BinaryOp::Remainder => left % right,
        BinaryOp::Power if right.is_negative() => {
            return Err(vm.range_error("Exponent must be non-negative"));
        }
        // For 0, 1 and -1, only the exponent's parity matters.
        BinaryOp::Power if left.bits() <= 1 && amount > 0 => left.pow(2 - u32::from(right.bit(0))),
        BinaryOp::Power => {
            check_bits(vm, left.bits().saturating_sub(1).saturating_mul(amount))?;
            left.pow(amount as u32)
        }
        BinaryOp::BitAnd => left & right,
        BinaryOp::BitOr => left | right,
        BinaryOp::BitXor => left ^ right,
        BinaryOp::ShiftLeft | BinaryOp::ShiftRight => {
            if (op == BinaryOp::ShiftLeft) == right.is_negative() || left.is_zero() {
                left >> amount.min(left.bits())
            } else {
                check_bits(vm, left.bits().saturating_add(amount))?;
                left << amount
            }
        }
        BinaryOp::ShiftRightUnsigned => {
            return Err(vm.type_error("BigInts have no unsigned right shift"));
        }
    };
    check_bits(vm, result.bits())?;
    Ok(JsBigInt::new(vm, result))
}

/// Compares exactly. There is no order with NaN.
pub(crate) fn compare_with_number(bigint: &BigInt, number: f64) -> Option<Ordering> {
    match BigInt::from_f64(number.trunc()) {
        Some(whole) => Some(bigint.cmp(&whole).then(0.0.partial_cmp(&number.fract())?)),
        None => 0.0.partial_cmp(&number),
    }
}
