//! Built-ins that become graph nodes. They expect their usual arguments, and stay calls at a site that proves otherwise.

mod array;
mod binary;
mod iterator;
mod number;
mod string;

use tiderace_runtime::Value;
use tiderace_runtime::builtins::function::BoundFunction;
use tiderace_runtime::builtins::keyed::{Map, Set, WeakMap};
use tiderace_runtime::builtins::{Intrinsic, NativeIterator, math};
use tiderace_runtime::function::NativeFunction;
use tiderace_runtime::heap::ElementKind;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{ElementType, ShapeId};

use self::number::NumberTest;
use self::string::Reading;
use super::splice::Replaced;
use crate::build::{Assembler, Outcome};
use crate::ir::*;

const MAX_FAILURES: u32 = 3;
const MAX_FORWARDED_ARGUMENTS: usize = 64;
/// A longer array is left to the constructor.
const MAX_NEW_LENGTH: usize = 16;

pub(super) enum Builtin {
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
    /// What `call` can be replaced by, where it calls `callee`.
    pub(super) fn builtin(&mut self, callee: Value, call: Node) -> Option<Builtin> {
        let values = Nodes::from_slice(self.graph[call].values());
        let Op::JSCall(CallParameters { form: CallForm::Plain, site, .. }) = self.graph[call].op else {
            return self.constructor(callee, call);
        };
        let (receiver, arguments) = (values[1], &values[2..]);
        // A call that is forwarded again and again, as `call.call.call` is, has to end.
        let may_forward = !self.graph.tables[site].is_forwarded && arguments.len() <= MAX_FORWARDED_ARGUMENTS;
        if self.failures() >= MAX_FAILURES {
            return None;
        }
        if let Some(bound) = callee.as_instance::<BoundFunction>().map(|bound| *bound.data()) {
            let fixed = [bound.target, bound.this].into_iter().chain(bound.arguments.cells().iter().map(|it| it.get()));
            let values = fixed.map(|value| self.constant(value)).chain(arguments.iter().copied());
            return (may_forward && bound.arguments.capacity() <= MAX_FORWARDED_ARGUMENTS)
                .then(|| Builtin::Forward(values.collect()));
        }
        let undefined = self.constant(Value::UNDEFINED);
        let forward = |this: Node, rest: &[Node]| Builtin::Forward([&[receiver, this], rest].concat().into());
        let (owner, name) = callee.cast::<NativeFunction>()?.origin?;
        Some(match (owner, name, arguments) {
            (Intrinsic::FunctionPrototype, "call" | "apply", []) if may_forward => forward(undefined, &[]),
            (Intrinsic::FunctionPrototype, "call", &[this, ref rest @ ..]) if may_forward => forward(this, rest),
            (Intrinsic::FunctionPrototype, "apply", &[this]) if may_forward => forward(this, &[]),
            (Intrinsic::FunctionPrototype, "apply", &[this, list])
                if may_forward && list != this && list != receiver =>
            {
                forward(this, &self.untouched_elements(list, call)?)
            }
            (Intrinsic::Math, "abs", [_]) => Builtin::Unary(FloatUnaryOp::Abs),
            (Intrinsic::Math, "sqrt", [_]) => Builtin::Unary(FloatUnaryOp::Sqrt),
            (Intrinsic::Math, "floor", [_]) => Builtin::Unary(FloatUnaryOp::Floor),
            (Intrinsic::Math, "ceil", [_]) => Builtin::Unary(FloatUnaryOp::Ceil),
            (Intrinsic::Math, "trunc", [_]) => Builtin::Unary(FloatUnaryOp::Trunc),
            (Intrinsic::Math, "fround", [_]) => Builtin::Unary(FloatUnaryOp::RoundToFloat32),
            (Intrinsic::Math, "round", [_]) => Builtin::Round,
            (Intrinsic::Math, "min", [_, _, ..]) => Builtin::Binary(FloatOp::Min),
            (Intrinsic::Math, "max", [_, _, ..]) => Builtin::Binary(FloatOp::Max),
            (Intrinsic::Math, "pow", [_, _]) => Builtin::Binary(FloatOp::Power),
            (Intrinsic::Math, "imul", [_, _]) => Builtin::Imul,
            (Intrinsic::Math, "clz32", [_]) => Builtin::Clz32,
            (Intrinsic::Math, _, [_]) => Builtin::Function(math::unary_function(name)?),
            (Intrinsic::StringPrototype, "charCodeAt", [_]) => Builtin::ReadString(Reading::CharCode),
            (Intrinsic::StringPrototype, "codePointAt", [_]) => Builtin::ReadString(Reading::CodePoint),
            (Intrinsic::StringPrototype, "charAt", [_]) => Builtin::ReadString(Reading::Char),
            (Intrinsic::String, "fromCharCode", [_]) => Builtin::FromCharCode,
            (Intrinsic::Array, "isArray", [_]) => Builtin::IsArray,
            (Intrinsic::ArrayPrototype, "push", [_]) => self.for_plain_arrays(Builtin::Push)?,
            (Intrinsic::ArrayPrototype, "pop", []) => self.for_plain_arrays(Builtin::Pop)?,
            (Intrinsic::ArrayPrototype, "at", [_]) => self.for_plain_arrays(Builtin::ElementAt)?,
            (Intrinsic::TypedArrayPrototype, "length", []) => self.for_attached_buffers(Builtin::TypedArrayLength)?,
            (Intrinsic::DataViewPrototype, _, [_, ..]) if let Some(element) = binary::viewed_type(name, "get") => {
                self.for_attached_buffers(Builtin::ReadView(element))?
            }
            (Intrinsic::DataViewPrototype, _, [_, _, ..]) => {
                self.for_attached_buffers(Builtin::WriteView(binary::viewed_type(name, "set")?))?
            }
            (Intrinsic::MapPrototype, "get", [_]) => Builtin::Lookup(Helper::MapGet, Map::original_shape(self.vm)),
            (Intrinsic::MapPrototype, "has", [_]) => Builtin::Lookup(Helper::MapHas, Map::original_shape(self.vm)),
            (Intrinsic::MapPrototype, "size", []) => Builtin::Lookup(Helper::MapSize, Map::original_shape(self.vm)),
            (Intrinsic::SetPrototype, "has", [_]) => Builtin::Lookup(Helper::SetHas, Set::original_shape(self.vm)),
            (Intrinsic::SetPrototype, "size", []) => Builtin::Lookup(Helper::SetSize, Set::original_shape(self.vm)),
            (Intrinsic::WeakMapPrototype, "get", [_]) => {
                Builtin::Lookup(Helper::WeakMapGet, WeakMap::original_shape(self.vm))
            }
            (Intrinsic::Number, "isInteger", [_]) => Builtin::TestValue(NumberTest::Integer),
            (Intrinsic::Number, "isFinite", [_]) => Builtin::TestValue(NumberTest::Finite),
            (Intrinsic::Number, "isNaN", [_]) => Builtin::TestValue(NumberTest::Nan),
            (Intrinsic::Global, "isFinite", [_]) => Builtin::TestNumber(NumberTest::Finite),
            (Intrinsic::Global, "isNaN", [_]) => Builtin::TestNumber(NumberTest::Nan),
            (_, "next", _) => Builtin::Next(NativeIterator::with_next(callee)?),
            _ => return None,
        })
        // A subclass, a string for a number or an array-like is no passing accident.
        .filter(|builtin| {
            self.failures() == 0 || !matches!(builtin, Builtin::Lookup(..) | Builtin::TestNumber(_) | Builtin::Next(_))
        })
    }

    fn for_plain_arrays(&mut self, builtin: Builtin) -> Option<Builtin> {
        self.assume(&self.vm.protectors.no_inherited_elements.clone()).map(|()| builtin)
    }

    fn for_attached_buffers(&mut self, builtin: Builtin) -> Option<Builtin> {
        self.assume(&self.vm.protectors.no_detached_buffers.clone()).map(|()| builtin)
    }

    fn constructor(&self, callee: Value, call: Node) -> Option<Builtin> {
        let Op::JSConstruct(CallParameters { form: CallForm::Plain, .. }) = self.graph[call].op else { return None };
        let [target, new_target, arguments @ ..] = self.graph[call].values() else { return None };
        let length = match *arguments {
            [] => 0,
            [length] => usize::try_from(self.graph.as_constant(length)?.as_int()?).ok()?,
            _ => return None,
        };
        let is_array = callee.cast::<NativeFunction>()?.origin == Some((Intrinsic::Array, ""));
        (is_array && target == new_target && length <= MAX_NEW_LENGTH).then_some(Builtin::NewArray(length))
    }

    pub(super) fn build_builtin(&mut self, builtin: Builtin, call: &Replaced) -> Outcome {
        let (receiver, arguments) = (call.values[1], &call.values[2..]);
        let float = |asm: &mut Self, value| asm.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
        let int = |asm: &mut Self, value| asm.emit(Op::CheckedTruncate(Accepts::Numbers), &[value]);
        let result = match builtin {
            Builtin::Forward(values) => return self.forward(call, &values),
            Builtin::Unary(op) => {
                let number = float(self, arguments[0]);
                self.pure(Op::Float64Unary(op), &[number])
            }
            Builtin::Function(function) => {
                let operands = [self.pure(Op::Address(function as usize), &[]), float(self, arguments[0])];
                self.pure(Op::Float64Function, &operands)
            }
            Builtin::Binary(op) => {
                let numbers: Nodes = arguments.iter().map(|&argument| float(self, argument)).collect();
                numbers[1..].iter().fold(numbers[0], |left, &right| self.pure(Op::Float64(op), &[left, right]))
            }
            Builtin::Imul => {
                let operands = [int(self, arguments[0]), int(self, arguments[1])];
                self.pure(Op::Int32(IntOp::Multiply), &operands)
            }
            Builtin::Clz32 => {
                let bits = int(self, arguments[0]);
                self.pure(Op::CountLeadingZeros, &[bits])
            }
            Builtin::Round => {
                let number = float(self, arguments[0]);
                self.round(number)
            }
            Builtin::TestValue(test) => self.test_value(test, arguments[0]),
            Builtin::TestNumber(test) => self.test_number(test, arguments[0]),
            Builtin::ReadString(reading) => self.read_string(reading, receiver, arguments[0]),
            Builtin::FromCharCode => {
                let code = int(self, arguments[0]);
                let unit = self.int_op(IntOp::And, code, 0xffff);
                self.pure(Op::StringOfUnit, &[unit])
            }
            Builtin::Push => self.push(receiver, arguments[0]),
            Builtin::Pop => self.pop(receiver),
            Builtin::ElementAt => self.element_at(receiver, arguments[0]),
            Builtin::NewArray(length) => {
                let hole = self.constant(Value::HOLE);
                self.new_array(ElementKind::Int32, &vec![hole; length])
            }
            Builtin::IsArray => self.is_array(arguments[0]),
            Builtin::TypedArrayLength => self.typed_array_length(receiver),
            Builtin::Lookup(helper, shape) => {
                self.check_shape(receiver, &[shape]);
                self.emit(Op::Generic(helper), &call.values[1..])
            }
            Builtin::Next(kind) => self.next_of(kind, receiver),
            Builtin::ReadView(element) => self.read_view(element, receiver, arguments),
            Builtin::WriteView(element) => self.write_view(element, receiver, arguments),
        };
        Outcome { returns: vec![(self.at, self.graph.tag(result))], throws: Vec::new() }
    }

    fn forward(&mut self, call: &Replaced, values: &[Node]) -> Outcome {
        self.check_type(values[0], Type::CALLABLE);
        let site = Site { is_forwarded: true, ..self.graph.tables[call.parameters.site] };
        let parameters =
            CallParameters { arity: values.len() as u16, site: self.graph.tables.add(site), ..call.parameters };
        let mut outcome = Outcome::default();
        let node = self.reissue(call, parameters, values, &mut outcome);
        self.new_calls.push(node);
        outcome
    }
}
