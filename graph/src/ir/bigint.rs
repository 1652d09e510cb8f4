//! BigInts that one 64-bit word stands for: the parameters of their operators, and their folding.
//!
//! `BigIntOfWord` boxes a word, as `Tag` does a number, and `CheckedBigIntBits` unboxes one. So
//! `CheckedBigIntBits(BigIntOfWord(w))` is `w`, and no cell is made unless something else uses it.

use tiderace_frontend::tree::BinaryOp;
use tiderace_runtime::object::ElementType;

use super::{Graph, IntOp, Node, Op};

/// Which integer a word stands for if its top bit is set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    Unsigned,
    Signed,
}

impl Signedness {
    /// None unless elements of this type are BigInts.
    pub fn of_element(element: ElementType) -> Option<Signedness> {
        match element {
            ElementType::BigUint64 => Some(Signedness::Unsigned),
            ElementType::BigInt64 => Some(Signedness::Signed),
            _ => None,
        }
    }

    pub fn value_of(self, word: u64) -> i128 {
        match self {
            Signedness::Unsigned => word.into(),
            Signedness::Signed => (word as i64).into(),
        }
    }

    pub(crate) fn right_shift(self) -> IntOp {
        match self {
            Signedness::Unsigned => IntOp::ShiftRightUnsigned,
            Signedness::Signed => IntOp::ShiftRight,
        }
    }
}

/// Which 64 bits of a BigInt's two's complement are read, and what else the guard demands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BigIntBits {
    Low,
    /// The low ones, of a BigInt that has at most `MAX_NARROWED_DIGITS` digits.
    LowOfShort,
    /// The low ones, which must be all that it has.
    Whole(Signedness),
    /// Those from this bit up, which is below 64.
    From(u8),
}

/// How the deoptimizer makes a BigInt that compiled code has done without.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BigIntRecipe {
    OfWord(Signedness),
    Binary(BinaryOp),
}

impl Graph {
    pub fn word(&mut self, bits: u64) -> Node {
        self.pure(Op::WordConstant(bits), &[])
    }

    pub(crate) fn word_op(&mut self, op: IntOp, left: Node, right: u64) -> Node {
        let right = self.word(right);
        self.pure(Op::Word(op), &[left, right])
    }

    /// The word that `bigint` is made from, and how it is read.
    pub(crate) fn as_word_bigint(&self, bigint: Node) -> Option<(Node, Signedness)> {
        match self[bigint].op {
            Op::BigIntOfWord(signedness) | Op::ConstantBigInt(signedness) => {
                Some((self[bigint].operand(), signedness))
            }
            _ => None,
        }
    }

    /// The word that stands for `bigint` if it is read this way.
    pub(crate) fn exact_word(&self, bigint: Node, wanted: Signedness) -> Option<Node> {
        let (word, signedness) = self.as_word_bigint(bigint)?;
        let is_the_same_either_way =
            matches!(self[word].op, Op::WordConstant(bits) if bits as i64 >= 0);
        (signedness == wanted || is_the_same_either_way).then_some(word)
    }

    /// The count of a shift, if it is a constant from 0 to 63.
    pub(crate) fn as_word_shift(&self, bigint: Node) -> Option<u8> {
        let (word, _) = self.as_word_bigint(bigint)?;
        match self[word].op {
            Op::WordConstant(count @ 0..64) => Some(count as u8),
            _ => None,
        }
    }

    /// The result of a `CheckedBigIntBits`, if it needs no cell.
    pub(super) fn known_bigint_bits(&mut self, bits: BigIntBits, bigint: Node) -> Option<Node> {
        let (word, signedness) = self.as_word_bigint(bigint)?;
        match bits {
            BigIntBits::Low | BigIntBits::LowOfShort => Some(word),
            BigIntBits::Whole(wanted) => self.exact_word(bigint, wanted),
            BigIntBits::From(bit) => Some(self.word_op(signedness.right_shift(), word, bit.into())),
        }
    }

    /// The result of a `CheckedBigInt` whose operands are words, if it must fit in a word too.
    pub(super) fn known_bigint(&mut self, op: BinaryOp, left: Node, right: Node) -> Option<Node> {
        for signedness in [Signedness::Unsigned, Signedness::Signed] {
            let Some(left) = self.exact_word(left, signedness) else {
                continue;
            };
            let Some(other) = self.exact_word(right, signedness) else {
                continue;
            };
            let op = match op {
                BinaryOp::BitAnd => IntOp::And,
                BinaryOp::BitOr => IntOp::Or,
                BinaryOp::BitXor => IntOp::Xor,
                BinaryOp::ShiftRight if self.as_word_shift(right).is_some() => {
                    signedness.right_shift()
                }
                _ => return None,
            };
            let word = self.pure(Op::Word(op), &[left, other]);
            return Some(self.pure(Op::BigIntOfWord(signedness), &[word]));
        }
        None
    }
}
