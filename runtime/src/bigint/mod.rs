//! BigInt values and their operators.
//!
//! A BigInt is one cell: a sign, and the 64-bit digits of its magnitude. An operator reads its
//! operands in place, and writes its digits straight into the new cell. `num-bigint` is used only
//! for text, for powers and for the products of long operands.

mod bitwise;
mod cell;
mod convert;
mod divide;
mod magnitude;
mod operators;

pub use bitwise::wrap;
pub use cell::{Integer, JsBigInt};
pub(crate) use operators::{binary, unary};

use crate::{JsResult, Vm};

/// The most bits in a BigInt. One operation cannot be interrupted, and at this size none takes
/// long.
pub const MAX_BIGINT_BITS: u64 = 1 << 20;

const DIGIT_BITS: u64 = u64::BITS as u64;

#[inline]
pub fn check_bits(vm: &mut Vm, bits: u64) -> JsResult<()> {
    if bits > MAX_BIGINT_BITS {
        Err(vm.range_error("Maximum BigInt size exceeded"))
    } else {
        Ok(())
    }
}
