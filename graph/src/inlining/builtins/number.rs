//! The functions of numbers that take more than one operator.

use crate::build::Assembler;
use crate::ir::*;

#[derive(Clone, Copy)]
pub(in crate::inlining) enum NumberTest {
    Integer,
    Finite,
    Nan,
}

impl Assembler<'_> {
    /// Adding a half before rounding down would be inexact, and lose minus zero.
    pub(super) fn round(&mut self, number: Node) -> Node {
        let (ceiling, half) = (
            self.pure(Op::Float64Unary(FloatUnaryOp::Ceil), &[number]),
            self.graph.float64(0.5),
        );
        let middle = self.pure(Op::Float64(FloatOp::Subtract), &[ceiling, half]);
        let is_below = self.pure(Op::CompareFloat64(Comparison::Less), &[number, middle]);
        let steps = [is_below, self.graph.int32(1), self.graph.int32(0)];
        let step = self.pure(Op::Select(Rep::Int32), &steps);
        let step = self.pure(Op::Int32ToFloat64, &[step]);
        self.pure(Op::Float64(FloatOp::Subtract), &[ceiling, step])
    }

    /// What is no number fails every test.
    pub(super) fn test_value(&mut self, test: NumberTest, value: Node) -> Node {
        let (is_number, no) = (self.is(value, Type::NUMBER), self.graph.boolean(false));
        self.value_if(is_number, |asm| asm.test_number(test, value), no)
    }

    pub(super) fn test_number(&mut self, test: NumberTest, value: Node) -> Node {
        let number = self.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
        let subtrahend = match test {
            NumberTest::Integer => self.pure(Op::Float64Unary(FloatUnaryOp::Trunc), &[number]),
            NumberTest::Finite => number,
            NumberTest::Nan => {
                let equals_itself =
                    self.pure(Op::CompareFloat64(Comparison::Equal), &[number, number]);
                return self.not(equals_itself);
            }
        };
        // An infinity less itself is not 0.
        let operands = [
            self.pure(Op::Float64(FloatOp::Subtract), &[number, subtrahend]),
            self.graph.float64(0.0),
        ];
        self.pure(Op::CompareFloat64(Comparison::Equal), &operands)
    }
}
