//! The functions of `Math`, and the tests of numbers.
//!
//! They take only numbers, so that no conversion runs JavaScript. Most compute in floats even if
//! their arguments are int32s, and leave it to folding to find the integer operation.

use crate::build::Assembler;
use crate::ir::{Accepts, Comparison, FloatOp, FloatUnaryOp, IntOp, Node, Nodes, Op, Rep, Type};

#[derive(Clone, Copy)]
pub(in crate::inlining) enum NumberTest {
    Integer,
    Finite,
    Nan,
}

impl Assembler<'_> {
    /// An argument as a float64, after a guard that it is a number.
    fn float_argument(&mut self, value: Node) -> Node {
        self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value])
    }

    /// ToInt32 of an argument, after a guard that it is a number.
    pub(super) fn truncated_argument(&mut self, value: Node) -> Node {
        self.emit(Op::CheckedTruncate(Accepts::Numbers), &[value])
    }

    pub(super) fn float_unary(&mut self, op: FloatUnaryOp, value: Node) -> Node {
        let number = self.float_argument(value);
        self.pure(Op::Float64Unary(op), &[number])
    }

    pub(super) fn float_function(&mut self, function: fn(f64) -> f64, value: Node) -> Node {
        let address = self.pure(Op::Address(function as usize), &[]);
        let number = self.float_argument(value);
        self.pure(Op::Float64Function, &[address, number])
    }

    pub(super) fn float_fold(&mut self, op: FloatOp, values: &[Node]) -> Node {
        let numbers: Nodes = values
            .iter()
            .map(|&value| self.float_argument(value))
            .collect();
        numbers
            .into_iter()
            .reduce(|left, right| self.pure(Op::Float64(op), &[left, right]))
            .expect("its rule asks for two arguments")
    }

    pub(super) fn imul(&mut self, left: Node, right: Node) -> Node {
        let left = self.truncated_argument(left);
        let right = self.truncated_argument(right);
        self.pure(Op::Int32(IntOp::Multiply), &[left, right])
    }

    pub(super) fn clz32(&mut self, value: Node) -> Node {
        let bits = self.truncated_argument(value);
        self.pure(Op::CountLeadingZeros, &[bits])
    }

    /// `Math.round` is the ceiling, less one if the number is more than a half below that. The
    /// usual `floor(x + 0.5)` would round the sum, and lose minus zero.
    pub(super) fn round(&mut self, value: Node) -> Node {
        let number = self.float_argument(value);
        let ceiling = self.pure(Op::Float64Unary(FloatUnaryOp::Ceil), &[number]);
        let half = self.graph.float64(0.5);
        let middle = self.pure(Op::Float64(FloatOp::Subtract), &[ceiling, half]);
        let is_below = self.pure(Op::CompareFloat64(Comparison::Less), &[number, middle]);

        let one = self.graph.int32(1);
        let zero = self.graph.int32(0);
        let excess = self.pure(Op::Select(Rep::Int32), &[is_below, one, zero]);
        let excess = self.pure(Op::Int32ToFloat64, &[excess]);
        self.pure(Op::Float64(FloatOp::Subtract), &[ceiling, excess])
    }

    /// What is no number fails every test.
    pub(super) fn test_any_value(&mut self, test: NumberTest, value: Node) -> Node {
        let is_number = self.is(value, Type::NUMBER);
        let otherwise = self.graph.boolean(false);
        self.value_if(is_number, |asm| asm.test_number(test, value), otherwise)
    }

    pub(super) fn test_number(&mut self, test: NumberTest, value: Node) -> Node {
        let number = self.float_argument(value);
        match test {
            NumberTest::Integer => {
                let whole = self.pure(Op::Float64Unary(FloatUnaryOp::Trunc), &[number]);
                self.are_equal_and_finite(number, whole)
            }
            NumberTest::Finite => self.are_equal_and_finite(number, number),
            NumberTest::Nan => {
                let equal = Op::CompareFloat64(Comparison::Equal);
                let equals_itself = self.pure(equal, &[number, number]);
                self.not(equals_itself)
            }
        }
    }

    /// `left - right == 0`. An infinity less itself is NaN, so it fails this test as NaN does.
    fn are_equal_and_finite(&mut self, left: Node, right: Node) -> Node {
        let difference = self.pure(Op::Float64(FloatOp::Subtract), &[left, right]);
        let zero = self.graph.float64(0.0);
        self.pure(Op::CompareFloat64(Comparison::Equal), &[difference, zero])
    }
}
