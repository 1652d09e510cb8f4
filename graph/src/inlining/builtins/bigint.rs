//! `BigInt` of an int32, and `BigInt.asIntN` and `asUintN` to at most 64 bits. Each gives a
//! `BigIntOfWord`, which takes no memory unless its cell is needed.

use super::Expansion;
use crate::build::Assembler;
use crate::ir::{IntOp, Node, Op, Signedness, Type};

impl Assembler<'_> {
    /// A site that has been given anything but an int32 will be again, so it gets no second try.
    pub(super) fn recognize_to_bigint(&self, call: Node) -> Option<Expansion> {
        let &[value] = self.graph.call(call).arguments() else {
            return None;
        };
        let may_succeed = self.graph[value].ty.may_be(Type::INT32) && self.failures() == 0;
        may_succeed.then_some(Expansion::ToBigInt)
    }

    pub(super) fn recognize_wrap(&self, call: Node, signedness: Signedness) -> Option<Expansion> {
        let &[bits, _] = self.graph.call(call).arguments() else {
            return None;
        };
        match self.graph.as_constant(bits)?.as_int()? {
            bits @ 1..=64 => Some(Expansion::WrapBigInt(signedness, bits as u32)),
            _ => None,
        }
    }

    pub(super) fn int32_to_bigint(&mut self, value: Node) -> Node {
        let int = self.emit(Op::CheckedToInt32, &[value]);
        let word = self.pure(Op::Int32ToWord, &[int]);
        self.pure(Op::BigIntOfWord(Signedness::Signed), &[word])
    }

    pub(super) fn wrap_bigint(&mut self, signedness: Signedness, bits: u32, value: Node) -> Node {
        let mut word = self.low_word(value);
        let unused_bits = u64::from(u64::BITS - bits);
        if unused_bits > 0 {
            word = self.graph.word_op(IntOp::ShiftLeft, word, unused_bits);
            word = self
                .graph
                .word_op(signedness.right_shift(), word, unused_bits);
        }
        self.pure(Op::BigIntOfWord(signedness), &[word])
    }
}
