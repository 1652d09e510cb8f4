//! Operators that have seen only BigInts.
//!
//! Each is a `CheckedBigInt`: a guard that calls the runtime's arithmetic, and leaves all that
//! would throw to the interpreter. It changes no memory, and `passes::narrow` can remove it. A mask
//! of up to 64 bits needs no such call:
//!
//! ```text
//! x & 0xffn
//!
//! n9 = CheckedBigIntBits[Low](n5) @n8
//! n10 = Word[And](n9, 0xffw)
//! n11 = BigIntOfWord[Unsigned](n10)
//! ```

use tiderace_frontend::tree::{BinaryOp, CompareOp, UnaryOp};
use tiderace_runtime::Value;
use tiderace_runtime::bigint::JsBigInt;
use tiderace_runtime::feedback::Hints;
use tiderace_runtime::native::Helper;

use super::{Assembler, Builder};
use crate::ir::{BigIntBits, Comparison, IntOp, Node, Op, Signedness, Type};

/// The hints of a BigInt. A symbol has them too, but these operators throw at one.
const BIGINT: Hints = Hints::OTHER;

impl Builder<'_, '_> {
    pub(super) fn try_bigint_binary(
        &mut self,
        op: BinaryOp,
        operands: [Node; 2],
        hints: Hints,
    ) -> Option<Node> {
        (hints == BIGINT).then(|| self.asm.bigint_binary(op, operands))
    }

    pub(super) fn try_bigint_unary(
        &mut self,
        op: UnaryOp,
        value: Node,
        hints: Hints,
    ) -> Option<Node> {
        if hints != BIGINT {
            return None;
        }
        let (op, constant) = match op {
            UnaryOp::Negate => (BinaryOp::Multiply, -1),
            UnaryOp::BitNot => (BinaryOp::BitXor, -1),
            UnaryOp::Increment => (BinaryOp::Add, 1),
            UnaryOp::Decrement => (BinaryOp::Subtract, 1),
            UnaryOp::ToNumeric => {
                self.asm.check_type(value, Type::BIGINT);
                return Some(value);
            }
            UnaryOp::ToNumber | UnaryOp::ToString | UnaryOp::ToPropertyKey => return None,
        };
        let constant = JsBigInt::from_i128(self.asm.vm, constant);
        let constant = self.asm.constant(constant);
        Some(self.asm.bigint_binary(op, [value, constant]))
    }

    pub(super) fn try_bigint_compare(
        &mut self,
        op: CompareOp,
        [left, right]: [Node; 2],
        hints: Hints,
    ) -> Option<Node> {
        // Symbols can be equal, so equality needs another sign that these are BigInts.
        let has_bigint = self.is_either([left, right], Type::BIGINT);
        let (comparison, ordered) = match op {
            _ if hints != BIGINT => return None,
            CompareOp::Less => (Comparison::Less, [left, right]),
            CompareOp::LessEqual => (Comparison::LessEqual, [left, right]),
            CompareOp::Greater => (Comparison::Less, [right, left]),
            CompareOp::GreaterEqual => (Comparison::LessEqual, [right, left]),
            CompareOp::Equal | CompareOp::StrictEqual if has_bigint => {
                (Comparison::Equal, [left, right])
            }
            CompareOp::Equal | CompareOp::StrictEqual => return None,
        };
        self.check_both(ordered, Type::BIGINT);
        let order = self.generic(Helper::CompareBigInts, &ordered);
        let order = self.asm.pure(Op::UntagInt32, &[order]);
        Some(self.asm.compare_int(order, comparison, 0))
    }
}

impl Assembler<'_> {
    fn bigint_binary(&mut self, op: BinaryOp, operands: [Node; 2]) -> Node {
        let [left, right] = operands.map(|operand| self.expose_constant(operand));
        if op == BinaryOp::BitAnd {
            for (masked, mask) in [(left, right), (right, left)] {
                if let Some(mask) = self.graph.exact_word(mask, Signedness::Unsigned) {
                    let word = self.low_word(masked);
                    let word = self.pure(Op::Word(IntOp::And), &[word, mask]);
                    return self.pure(Op::BigIntOfWord(Signedness::Unsigned), &[word]);
                }
            }
        }
        self.emit(Op::CheckedBigInt(op), &[left, right])
    }

    /// The low 64 bits of `value`, after a guard that it is a BigInt.
    pub fn low_word(&mut self, value: Node) -> Node {
        let value = self.expose_constant(value);
        self.emit(Op::CheckedBigIntBits(BigIntBits::Low), &[value])
    }

    /// Puts the bits of a constant BigInt into the graph, if a word holds them. The passes cannot
    /// look into its cell.
    fn expose_constant(&mut self, node: Node) -> Node {
        let Some(bigint) = self.graph.as_constant(node).and_then(Value::as_bigint) else {
            return node;
        };
        let integer = bigint.integer();
        let bits = integer.low_bits();
        let signedness = match (integer.single_digit(), integer.is_negative) {
            (Some(_), false) => Signedness::Unsigned,
            (Some(_), true) if (bits as i64) < 0 => Signedness::Signed,
            _ => return node,
        };
        let word = self.graph.word(bits);
        self.pure(Op::ConstantBigInt(signedness), &[word, node])
    }
}
