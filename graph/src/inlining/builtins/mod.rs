//! Built-ins that become graph nodes. They expect their usual arguments, and stay calls at a site
//! that proves otherwise.

mod array;
mod binary;
mod iterator;
mod number;
mod recognize;
mod string;

use tiderace_runtime::Value;
use tiderace_runtime::heap::ElementKind;
use tiderace_runtime::iterator::NativeIterator;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{ElementType, ShapeId};

use self::number::NumberTest;
use self::string::Reading;
use super::splice::Replaced;
use crate::build::{Assembler, Outcome};
use crate::ir::*;

/// The nodes that take the place of a call.
pub(super) enum Expansion {
    /// Another call, with these values.
    Forward(Nodes),
    Unary(FloatUnaryOp),
    Function(fn(f64) -> f64),
    /// Folds its arguments.
    Binary(FloatOp),
    Imul,
    Clz32,
    Round,
    /// Of any value, as the methods of `Number` do it.
    TestValue(NumberTest),
    /// Of what is expected to be a number already.
    TestNumber(NumberTest),
    ReadString(Reading),
    FromCharCode,
    Push,
    Pop,
    IsArray,
    ElementAt,
    /// Of so many holes.
    NewArray(usize),
    TypedArrayLength,
    ReadView(ElementType),
    WriteView(ElementType),
    /// A helper that only reads a collection, which must have this shape.
    Lookup(Helper, ShapeId),
    Next(NativeIterator),
}

impl Assembler<'_> {
    pub(super) fn build_builtin(&mut self, expansion: Expansion, call: &Replaced) -> Outcome {
        let (receiver, arguments) = (call.values[1], &call.values[2..]);
        let float =
            |asm: &mut Self, value| asm.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
        let int = |asm: &mut Self, value| asm.emit(Op::CheckedTruncate(Accepts::Numbers), &[value]);
        let result = match expansion {
            Expansion::Forward(values) => return self.forward(call, &values),
            Expansion::Unary(op) => {
                let number = float(self, arguments[0]);
                self.pure(Op::Float64Unary(op), &[number])
            }
            Expansion::Function(function) => {
                let operands = [
                    self.pure(Op::Address(function as usize), &[]),
                    float(self, arguments[0]),
                ];
                self.pure(Op::Float64Function, &operands)
            }
            Expansion::Binary(op) => {
                let numbers: Nodes = arguments
                    .iter()
                    .map(|&argument| float(self, argument))
                    .collect();
                numbers[1..].iter().fold(numbers[0], |left, &right| {
                    self.pure(Op::Float64(op), &[left, right])
                })
            }
            Expansion::Imul => {
                let operands = [int(self, arguments[0]), int(self, arguments[1])];
                self.pure(Op::Int32(IntOp::Multiply), &operands)
            }
            Expansion::Clz32 => {
                let bits = int(self, arguments[0]);
                self.pure(Op::CountLeadingZeros, &[bits])
            }
            Expansion::Round => {
                let number = float(self, arguments[0]);
                self.round(number)
            }
            Expansion::TestValue(test) => self.test_value(test, arguments[0]),
            Expansion::TestNumber(test) => self.test_number(test, arguments[0]),
            Expansion::ReadString(reading) => self.read_string(reading, receiver, arguments[0]),
            Expansion::FromCharCode => {
                let code = int(self, arguments[0]);
                let unit = self.int_op(IntOp::And, code, 0xffff);
                self.pure(Op::StringOfUnit, &[unit])
            }
            Expansion::Push => self.push(receiver, arguments[0]),
            Expansion::Pop => self.pop(receiver),
            Expansion::ElementAt => self.element_at(receiver, arguments[0]),
            Expansion::NewArray(length) => {
                let hole = self.constant(Value::HOLE);
                self.new_array(ElementKind::Int32, &vec![hole; length])
            }
            Expansion::IsArray => self.is_array(arguments[0]),
            Expansion::TypedArrayLength => self.typed_array_length(receiver),
            Expansion::Lookup(helper, shape) => {
                self.check_shape(receiver, &[shape]);
                self.emit(Op::Generic(helper), &call.values[1..])
            }
            Expansion::Next(kind) => self.next_of(kind, receiver),
            Expansion::ReadView(element) => self.read_view(element, receiver, arguments),
            Expansion::WriteView(element) => self.write_view(element, receiver, arguments),
        };
        Outcome {
            returns: vec![(self.at, self.graph.tag(result))],
            throws: Vec::new(),
        }
    }

    fn forward(&mut self, call: &Replaced, values: &[Node]) -> Outcome {
        self.check_type(values[0], Type::CALLABLE);
        let site = Site {
            is_forwarded: true,
            ..self.graph.tables[call.parameters.site]
        };
        let parameters = CallParameters {
            arity: values.len() as u16,
            site: self.graph.tables.add(site),
            ..call.parameters
        };
        let mut outcome = Outcome::default();
        let node = self.reissue(call, parameters, values, &mut outcome);
        self.new_calls.push(node);
        outcome
    }
}
