//! Folds the truncation of float arithmetic on integers into integer arithmetic.
//!
//! ```text
//! (a + b) | 0, where the sum has been seen to overflow
//!
//! n1 = Int32ToFloat64(a)                   n1 = LowBits[52](a)
//! n2 = Int32ToFloat64(b)            =>     n2 = LowBits[52](b)
//! n3 = Float64[Add](n1, n2)                n3 = Int32[Add](n1, n2)
//! n4 = Truncate(n3)
//! ```
//!
//! That is right only if no step of the float arithmetic rounds. So the bits of magnitude of the
//! result are counted first, and must not exceed those of a double.

use tiderace_runtime::ops;
use tiderace_runtime::tuning::passes::MAX_WRAPPED_DEPTH;

use super::{FloatOp, Graph, IntOp, Node, Op};

/// A double holds every integer with this many bits of magnitude.
pub(crate) const EXACT_BITS: u8 = 53;
/// The bits of magnitude of an int32 or a uint32.
pub(crate) const WORD_BITS: u8 = 32;

impl Graph {
    /// The low 32 bits of `float`, computed on integers, if it is made from integers exactly.
    pub(super) fn truncate_on_integers(&mut self, float: Node) -> Option<Node> {
        let bits = self.integer_bits(float, MAX_WRAPPED_DEPTH)?;
        Some(self.wrap(float, EXACT_BITS - bits))
    }

    /// The bits of magnitude of a float that is made from integers alone, by exact arithmetic.
    fn integer_bits(&self, node: Node, depth: u32) -> Option<u8> {
        let bits = match self[node].op {
            Op::Int32ToFloat64 | Op::Uint32ToFloat64 => WORD_BITS,
            Op::Float64Constant(bits) => {
                let number = f64::from_bits(bits);
                if number.fract() != 0.0 {
                    return None;
                }
                let magnitude = number.abs() as u64;
                (u64::BITS - magnitude.leading_zeros()) as u8
            }
            Op::Float64(op @ (FloatOp::Add | FloatOp::Subtract | FloatOp::Multiply)) => {
                let [left, right] = self[node].operands();
                let depth = depth.checked_sub(1)?;
                let left_bits = self.integer_bits(left, depth)?;
                let right_bits = self.integer_bits(right, depth)?;
                match op {
                    FloatOp::Multiply => left_bits + right_bits,
                    _ => left_bits.max(right_bits) + 1,
                }
            }
            _ => return None,
        };
        (bits <= EXACT_BITS).then_some(bits)
    }

    /// Rebuilds on integers a float that `integer_bits` has accepted.
    ///
    /// Each integer that it starts from may be `spare_bits` larger than an int32. The whole then
    /// grows by no more than that, because a product of two such integers has too many bits to get
    /// here.
    fn wrap(&mut self, node: Node, spare_bits: u8) -> Node {
        let op = match self[node].op {
            Op::Float64(FloatOp::Add) => IntOp::Add,
            Op::Float64(FloatOp::Subtract) => IntOp::Subtract,
            Op::Float64(FloatOp::Multiply) => IntOp::Multiply,
            Op::Float64Constant(bits) => return self.int32(ops::to_int32(f64::from_bits(bits))),
            Op::Int32ToFloat64 | Op::Uint32ToFloat64 => {
                let integer = self[node].operand();
                return self.pure(Op::LowBits(WORD_BITS + spare_bits), &[integer]);
            }
            other => unreachable!("integer_bits does not accept {other:?}"),
        };
        let [left, right] = self[node].operands();
        let left = self.wrap(left, spare_bits);
        let right = self.wrap(right, spare_bits);
        self.pure(Op::Int32(op), &[left, right])
    }
}
