//! Decides whether a call of a native function can become graph nodes, and which.

use tiderace_runtime::Value;
use tiderace_runtime::function::BoundFunction;
use tiderace_runtime::iterator::NativeIterator;
use tiderace_runtime::library::Builtin;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::ElementType;
use tiderace_runtime::object::keyed::{Map, Set, WeakMap};
use tiderace_runtime::tuning::building::{MAX_FORWARDED_ARGUMENTS, MAX_NEW_ARRAY_LENGTH};
use tiderace_runtime::tuning::speculation::MAX_BUILTIN_FAILURES;

use super::Expansion;
use super::number::NumberTest;
use super::string::Reading;
use crate::build::Assembler;
use crate::inlining::splice::Test;
use crate::ir::*;

/// A `JSCall` with plain arguments.
struct Call<'a> {
    node: Node,
    receiver: Node,
    arguments: &'a [Node],
    /// A call that is forwarded again and again, as `call.call.call` is, has to end.
    may_forward: bool,
    /// The site goes on to call its other targets with the same values.
    has_other_targets: bool,
}

impl Assembler<'_> {
    /// What the call `node` can be replaced by, where `test` has shown that it calls `callee`.
    pub(in crate::inlining) fn recognize(
        &mut self,
        callee: Value,
        node: Node,
        test: Test,
    ) -> Option<Expansion> {
        let site = match self.graph[node].op {
            Op::JSCall(CallParameters {
                form: CallForm::Plain,
                site,
                ..
            }) => site,
            Op::JSConstruct(CallParameters {
                form: CallForm::Plain,
                ..
            }) => return self.constructor(callee, node),
            _ => return None,
        };
        if self.failures() >= MAX_BUILTIN_FAILURES {
            return None;
        }
        let values = Nodes::from_slice(self.graph[node].values());
        let [_target, receiver, ref arguments @ ..] = values[..] else {
            return None;
        };
        let call = Call {
            node,
            receiver,
            arguments,
            may_forward: !self.graph.tables[site].is_forwarded
                && arguments.len() <= MAX_FORWARDED_ARGUMENTS,
            has_other_targets: matches!(test, Test::Branch(_)),
        };
        if let Some(bound) = callee.as_instance::<BoundFunction>() {
            return self.bound_function(*bound.data(), &call);
        }
        let expansion = self.function(Builtin::of(callee)?, &call)?;
        // A subclass, a string for a number or an array-like is no passing accident.
        let gives_up_at_once = matches!(
            expansion,
            Expansion::Lookup(..) | Expansion::TestNumber(_) | Expansion::Next(_)
        );
        if gives_up_at_once && self.failures() > 0 {
            return None;
        }
        Some(expansion)
    }

    fn function(&mut self, builtin: Builtin, call: &Call<'_>) -> Option<Expansion> {
        use Builtin::*;
        let count = call.arguments.len();
        let taking = |wanted: usize, expansion: Expansion| (count == wanted).then_some(expansion);
        Some(match builtin {
            FunctionApply => self.apply(call)?,
            FunctionCall => match call.arguments.split_first() {
                Some((&this, rest)) => self.forwarding(call, Some(this), rest)?,
                None => self.forwarding(call, None, &[])?,
            },

            IsFinite => taking(1, Expansion::TestNumber(NumberTest::Finite))?,
            IsNan => taking(1, Expansion::TestNumber(NumberTest::Nan))?,
            NumberIsFinite => taking(1, Expansion::TestValue(NumberTest::Finite))?,
            NumberIsInteger => taking(1, Expansion::TestValue(NumberTest::Integer))?,
            NumberIsNan => taking(1, Expansion::TestValue(NumberTest::Nan))?,

            MathAbs => taking(1, Expansion::Unary(FloatUnaryOp::Abs))?,
            MathCeil => taking(1, Expansion::Unary(FloatUnaryOp::Ceil))?,
            MathClz32 => taking(1, Expansion::Clz32)?,
            MathFloor => taking(1, Expansion::Unary(FloatUnaryOp::Floor))?,
            MathFround => taking(1, Expansion::Unary(FloatUnaryOp::RoundToFloat32))?,
            MathImul => taking(2, Expansion::Imul)?,
            MathMax => (count >= 2).then_some(Expansion::Binary(FloatOp::Max))?,
            MathMin => (count >= 2).then_some(Expansion::Binary(FloatOp::Min))?,
            MathPow => taking(2, Expansion::Binary(FloatOp::Power))?,
            MathRound => taking(1, Expansion::Round)?,
            MathSqrt => taking(1, Expansion::Unary(FloatUnaryOp::Sqrt))?,
            MathTrunc => taking(1, Expansion::Unary(FloatUnaryOp::Trunc))?,
            MathAcos | MathAcosh | MathAsin | MathAsinh | MathAtan | MathAtanh | MathCbrt
            | MathCos | MathCosh | MathExp | MathExpm1 | MathF16round | MathLog | MathLog10
            | MathLog1p | MathLog2 | MathSign | MathSin | MathSinh | MathTan | MathTanh => taking(
                1,
                Expansion::Function((self.vm.library.math_function)(builtin)?),
            )?,

            StringCharAt => taking(1, Expansion::ReadString(Reading::Char))?,
            StringCharCodeAt => taking(1, Expansion::ReadString(Reading::CharCode))?,
            StringCodePointAt => taking(1, Expansion::ReadString(Reading::CodePoint))?,
            StringFromCharCode => taking(1, Expansion::FromCharCode)?,

            // Only with `new`.
            Array => return None,
            ArrayAt => self.for_plain_arrays(taking(1, Expansion::ElementAt)?)?,
            ArrayIsArray => taking(1, Expansion::IsArray)?,
            ArrayPop => self.for_plain_arrays(taking(0, Expansion::Pop)?)?,
            ArrayPush => self.for_plain_arrays(taking(1, Expansion::Push)?)?,

            TypedArrayLength => {
                self.for_attached_buffers(taking(0, Expansion::TypedArrayLength)?)?
            }
            ViewGetInt8 => self.view_getter(ElementType::Int8, count)?,
            ViewGetUint8 => self.view_getter(ElementType::Uint8, count)?,
            ViewGetInt16 => self.view_getter(ElementType::Int16, count)?,
            ViewGetUint16 => self.view_getter(ElementType::Uint16, count)?,
            ViewGetInt32 => self.view_getter(ElementType::Int32, count)?,
            ViewGetUint32 => self.view_getter(ElementType::Uint32, count)?,
            ViewGetFloat32 => self.view_getter(ElementType::Float32, count)?,
            ViewGetFloat64 => self.view_getter(ElementType::Float64, count)?,
            ViewSetInt8 => self.view_setter(ElementType::Int8, count)?,
            ViewSetUint8 => self.view_setter(ElementType::Uint8, count)?,
            ViewSetInt16 => self.view_setter(ElementType::Int16, count)?,
            ViewSetUint16 => self.view_setter(ElementType::Uint16, count)?,
            ViewSetInt32 => self.view_setter(ElementType::Int32, count)?,
            ViewSetUint32 => self.view_setter(ElementType::Uint32, count)?,
            ViewSetFloat32 => self.view_setter(ElementType::Float32, count)?,
            ViewSetFloat64 => self.view_setter(ElementType::Float64, count)?,

            MapGet => taking(
                1,
                Expansion::Lookup(Helper::MapGet, Map::original_shape(self.vm)),
            )?,
            MapHas => taking(
                1,
                Expansion::Lookup(Helper::MapHas, Map::original_shape(self.vm)),
            )?,
            MapSize => taking(
                0,
                Expansion::Lookup(Helper::MapSize, Map::original_shape(self.vm)),
            )?,
            SetHas => taking(
                1,
                Expansion::Lookup(Helper::SetHas, Set::original_shape(self.vm)),
            )?,
            SetSize => taking(
                0,
                Expansion::Lookup(Helper::SetSize, Set::original_shape(self.vm)),
            )?,
            WeakMapGet => taking(
                1,
                Expansion::Lookup(Helper::WeakMapGet, WeakMap::original_shape(self.vm)),
            )?,

            ArrayIteratorNext => Expansion::Next(NativeIterator::Array),
            MapIteratorNext => Expansion::Next(NativeIterator::Map),
            SetIteratorNext => Expansion::Next(NativeIterator::Set),
            StringIteratorNext => Expansion::Next(NativeIterator::String),
        })
    }

    fn constructor(&self, callee: Value, node: Node) -> Option<Expansion> {
        let [target, new_target, arguments @ ..] = self.graph[node].values() else {
            return None;
        };
        if Builtin::of(callee)? != Builtin::Array || target != new_target {
            return None;
        }
        let length = match *arguments {
            [] => 0,
            [length] => usize::try_from(self.graph.as_constant(length)?.as_int()?).ok()?,
            _ => return None,
        };
        (length <= MAX_NEW_ARRAY_LENGTH).then_some(Expansion::NewArray(length))
    }

    fn bound_function(&mut self, bound: BoundFunction, call: &Call<'_>) -> Option<Expansion> {
        if !call.may_forward || bound.arguments.capacity() > MAX_FORWARDED_ARGUMENTS {
            return None;
        }
        let mut values =
            Nodes::from_slice(&[self.constant(bound.target), self.constant(bound.this)]);
        for argument in bound.arguments.cells() {
            values.push(self.constant(argument.get()));
        }
        values.extend_from_slice(call.arguments);
        Some(Expansion::Forward(values))
    }

    fn apply(&mut self, call: &Call<'_>) -> Option<Expansion> {
        match *call.arguments {
            [] => self.forwarding(call, None, &[]),
            [this] => self.forwarding(call, Some(this), &[]),
            [this, list] => {
                // Whoever else is given the list may change it before this call runs again.
                if call.has_other_targets || list == this || list == call.receiver {
                    return None;
                }
                let elements = self.untouched_elements(list, call.node)?;
                self.forwarding(call, Some(this), &elements)
            }
            _ => None,
        }
    }

    /// A call of the receiver, which is what `call` and `apply` make.
    fn forwarding(
        &mut self,
        call: &Call<'_>,
        this: Option<Node>,
        arguments: &[Node],
    ) -> Option<Expansion> {
        if !call.may_forward {
            return None;
        }
        let this = this.unwrap_or_else(|| self.constant(Value::UNDEFINED));
        Some(Expansion::Forward(
            [&[call.receiver, this], arguments].concat().into(),
        ))
    }

    fn view_getter(&mut self, element: ElementType, argument_count: usize) -> Option<Expansion> {
        if argument_count < 1 {
            return None;
        }
        self.for_attached_buffers(Expansion::ReadView(element))
    }

    fn view_setter(&mut self, element: ElementType, argument_count: usize) -> Option<Expansion> {
        if argument_count < 2 {
            return None;
        }
        self.for_attached_buffers(Expansion::WriteView(element))
    }

    fn for_plain_arrays(&mut self, expansion: Expansion) -> Option<Expansion> {
        self.assume(&self.vm.protectors.no_inherited_elements.clone())?;
        Some(expansion)
    }

    fn for_attached_buffers(&mut self, expansion: Expansion) -> Option<Expansion> {
        self.assume(&self.vm.protectors.no_detached_buffers.clone())?;
        Some(expansion)
    }
}
