//! Built-ins that become graph nodes. They expect their usual arguments, and stay calls at a site that proves otherwise.

use tiderace_runtime::Value;
use tiderace_runtime::builtins::function::BoundFunction;
use tiderace_runtime::builtins::keyed::{Map, Set, WeakMap};
use tiderace_runtime::builtins::{Intrinsic, math};
use tiderace_runtime::function::NativeFunction;
use tiderace_runtime::heap::{CellKind, ElementKind};
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::ShapeId;

use super::splice::Replaced;
use crate::build::{Assembler, Outcome};
use crate::ir::*;

const MAX_FAILURES: u32 = 3;
const MAX_FORWARDED_ARGUMENTS: usize = 64;

pub(super) enum Builtin {
    /// Another call, with these values.
    Forward(Nodes),
    Unary(FloatUnaryOp),
    Function(fn(f64) -> f64),
    /// Folds its arguments.
    Binary(FloatOp),
    Imul,
    Clz32,
    CharCodeAt,
    CharAt,
    FromCharCode,
    Push,
    Pop,
    IsArray,
    NewArray,
    TypedArrayLength,
    /// A helper that only reads a collection, which must have this shape.
    Lookup(Helper, ShapeId),
    IsInteger,
}

impl Assembler<'_> {
    /// What `call` can be replaced by, where it calls `callee`.
    pub(super) fn builtin(&mut self, callee: Value, call: Node) -> Option<Builtin> {
        let values = Nodes::from_slice(self.graph[call].values());
        let Op::JSCall(CallParameters { form: CallForm::Plain, site, .. }) = self.graph[call].op else {
            let is_array = callee.cast::<NativeFunction>()?.origin == Some((Intrinsic::Array, ""));
            return (is_array && values[..] == [values[0]; 2]).then_some(Builtin::NewArray);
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
            (Intrinsic::Math, "min", [_, _, ..]) => Builtin::Binary(FloatOp::Min),
            (Intrinsic::Math, "max", [_, _, ..]) => Builtin::Binary(FloatOp::Max),
            (Intrinsic::Math, "pow", [_, _]) => Builtin::Binary(FloatOp::Power),
            (Intrinsic::Math, "imul", [_, _]) => Builtin::Imul,
            (Intrinsic::Math, "clz32", [_]) => Builtin::Clz32,
            (Intrinsic::Math, _, [_]) => Builtin::Function(math::unary_function(name)?),
            (Intrinsic::StringPrototype, "charCodeAt", [_]) => Builtin::CharCodeAt,
            (Intrinsic::StringPrototype, "charAt", [_]) => Builtin::CharAt,
            (Intrinsic::String, "fromCharCode", [_]) => Builtin::FromCharCode,
            (Intrinsic::Array, "isArray", [_]) => Builtin::IsArray,
            (Intrinsic::ArrayPrototype, "push", [_]) | (Intrinsic::ArrayPrototype, "pop", []) => {
                self.assume(&self.vm.protectors.no_inherited_elements.clone())?;
                if arguments.is_empty() { Builtin::Pop } else { Builtin::Push }
            }
            (Intrinsic::TypedArrayPrototype, "length", []) => {
                self.assume(&self.vm.protectors.no_detached_buffers.clone())?;
                Builtin::TypedArrayLength
            }
            (Intrinsic::MapPrototype, "get", [_]) => Builtin::Lookup(Helper::MapGet, Map::original_shape(self.vm)),
            (Intrinsic::MapPrototype, "has", [_]) => Builtin::Lookup(Helper::MapHas, Map::original_shape(self.vm)),
            (Intrinsic::MapPrototype, "size", []) => Builtin::Lookup(Helper::MapSize, Map::original_shape(self.vm)),
            (Intrinsic::SetPrototype, "has", [_]) => Builtin::Lookup(Helper::SetHas, Set::original_shape(self.vm)),
            (Intrinsic::SetPrototype, "size", []) => Builtin::Lookup(Helper::SetSize, Set::original_shape(self.vm)),
            (Intrinsic::WeakMapPrototype, "get", [_]) => {
                Builtin::Lookup(Helper::WeakMapGet, WeakMap::original_shape(self.vm))
            }
            (Intrinsic::Number, "isInteger", [_]) => Builtin::IsInteger,
            _ => return None,
        })
        // A subclass has another shape, and is no passing accident.
        .filter(|builtin| self.failures() == 0 || !matches!(builtin, Builtin::Lookup(..)))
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
            Builtin::CharCodeAt => self.at_index(receiver, arguments[0], Value::NAN, Op::Tag(Rep::Int32)),
            Builtin::CharAt => {
                let empty = self.vm.string(tiderace_runtime::string::Name::empty).into();
                self.at_index(receiver, arguments[0], empty, Op::StringOfUnit)
            }
            Builtin::FromCharCode => {
                let code = int(self, arguments[0]);
                let unit = self.int_op(IntOp::And, code, 0xffff);
                self.pure(Op::StringOfUnit, &[unit])
            }
            Builtin::Push => self.push(receiver, arguments[0]),
            Builtin::Pop => self.pop(receiver),
            Builtin::NewArray => self.new_array(ElementKind::Int32, &[]),
            Builtin::IsArray => self.is_array(arguments[0]),
            Builtin::TypedArrayLength => self.typed_array_length(receiver),
            Builtin::Lookup(helper, shape) => {
                self.check_shape(receiver, &[shape]);
                self.emit(Op::Generic(helper), &call.values[1..])
            }
            Builtin::IsInteger => self.is_integer(arguments[0]),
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

    /// `wrap` of a code unit. Only after a failure is there code for an index past the end.
    fn at_index(&mut self, string: Node, index: Node, beyond: Value, wrap: Op) -> Node {
        self.check_type(string, Type::STRING);
        let index = self.emit(Op::CheckedToInt32, &[index]);
        if self.failures() == 0 {
            let unit = self.checked_code_unit(string, index);
            return self.pure(wrap, &[unit]);
        }
        let (length, beyond) = (self.string_length(string), self.constant(beyond));
        let is_within = self.pure(Op::InBounds(Rep::Int32), &[index, length]);
        let read = |asm: &mut Self| {
            let unit = asm.emit(Op::CodeUnitAt, &[string, index]);
            asm.pure(wrap, &[unit])
        };
        self.value_if(is_within, read, beyond)
    }

    fn push(&mut self, array: Node, value: Node) -> Node {
        self.check_plain_array(array);
        let index = self.load(Field::ArrayLength, array);
        let elements = self.emit(Op::ReserveElement, &[array, index]);
        self.emit(Op::StoreAnyElement, &[elements, index, value]);
        let length = self.int_op(IntOp::Add, index, 1);
        self.store(Field::ArrayLength, array, length);
        length
    }

    fn pop(&mut self, array: Node) -> Node {
        self.check_plain_array(array);
        // Popping nothing still writes the length, which throws if it is read-only. Such an array is sparse.
        let elements = self.load(Field::Elements, array);
        self.check_dense(elements);
        let (length, undefined) = (self.load(Field::ArrayLength, array), self.constant(Value::UNDEFINED));
        let is_empty = self.compare_int(length, Comparison::Equal, 0);
        let has_elements = self.not(is_empty);
        let take_last = |asm: &mut Self| {
            let (last, hole) = (asm.int_op(IntOp::Subtract, length, 1), asm.constant(Value::HOLE));
            let (elements, stored) = asm.existing_element(array, last);
            asm.emit(Op::StoreElement, &[elements, last, hole]);
            asm.store(Field::ArrayLength, array, last);
            asm.pure(Op::DecodeElement, &[stored])
        };
        self.value_if(has_elements, take_last, undefined)
    }

    fn is_array(&mut self, value: Node) -> Node {
        let (may_be_proxy, is_array) = (self.is(value, Type::OTHER_OBJECT), self.is(value, Type::ARRAY));
        let rule_out_proxy = |asm: &mut Self| {
            let kind = asm.load(Field::CellKind, value);
            let is_instance = asm.compare_int(kind, Comparison::Equal, CellKind::Instance as i32);
            let is_ordinary = asm.not(is_instance);
            asm.check(is_ordinary, ExitReason::WrongType);
            is_array
        };
        self.value_if(may_be_proxy, rule_out_proxy, is_array)
    }

    /// An infinity less itself is not 0.
    fn is_integer(&mut self, value: Node) -> Node {
        let (is_double, is_int) = (self.is(value, Type::DOUBLE), self.is(value, Type::INT32));
        let has_no_fraction = |asm: &mut Self| {
            let number = asm.emit(Op::CheckedToFloat64(Accepts::Numbers), &[value]);
            let whole = asm.pure(Op::Float64Unary(FloatUnaryOp::Trunc), &[number]);
            let operands = [asm.pure(Op::Float64(FloatOp::Subtract), &[number, whole]), asm.graph.float64(0.0)];
            asm.pure(Op::CompareFloat64(Comparison::Equal), &operands)
        };
        self.value_if(is_double, has_no_fraction, is_int)
    }

    fn typed_array_length(&mut self, array: Node) -> Node {
        self.check_type(array, Type::OBJECT);
        let kind = self.load(Field::CellKind, array);
        let is_typed = self.compare_int(kind, Comparison::Equal, CellKind::TypedArray as i32);
        self.check(is_typed, ExitReason::WrongType);
        let length = self.load(Field::TypedLength, array);
        self.emit(Op::CheckedTypedLength, &[length])
    }
}
