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

pub(crate) use bitwise::shifted_low_bits;
pub use bitwise::wrap;
pub use cell::{Integer, JsBigInt};
pub use operators::try_binary;
pub(crate) use operators::{binary, binary_or_hole, unary};

use crate::{JsResult, Throw, Vm};

/// The most bits in a BigInt. One operation cannot be interrupted, and at this size none takes
/// long.
pub const MAX_BIGINT_BITS: u64 = 1 << 20;

const DIGIT_BITS: u64 = u64::BITS as u64;

/// Why an operator has no result.
#[derive(Clone, Copy, Debug)]
pub enum Fault {
    TooLarge,
    DivisionByZero,
    NegativeExponent,
    UnsignedShift,
}

impl Fault {
    #[cold]
    fn throw(self, vm: &mut Vm) -> Throw {
        match self {
            Fault::TooLarge => vm.range_error("Maximum BigInt size exceeded"),
            Fault::DivisionByZero => vm.range_error("Division by zero"),
            Fault::NegativeExponent => vm.range_error("Exponent must be non-negative"),
            Fault::UnsignedShift => vm.type_error("BigInts have no unsigned right shift"),
        }
    }
}

#[inline]
fn require_bits(bits: u64) -> Result<(), Fault> {
    if bits > MAX_BIGINT_BITS {
        Err(Fault::TooLarge)
    } else {
        Ok(())
    }
}

pub(crate) fn check_bits(vm: &mut Vm, bits: u64) -> JsResult<()> {
    require_bits(bits).map_err(|fault| fault.throw(vm))
}
