//! Native functions that become graph nodes.
//!
//! It takes two steps. `recognize.rs` looks at the callee and the call, and picks an [`Expansion`]
//! or declines. Once the splice has made sure of the target, [`Assembler::build_builtin`] builds
//! that expansion, and can no longer decline.
//!
//! ```text
//! function f(x) { return Math.sqrt(x); }
//!
//! before                                               after
//!
//! n10 = JSCall[3, 1](<function sqrt>, <object>, n5)    n13 = CheckedToFloat64[Numbers](n5) @n7
//!                                                      n14 = Float64Unary[Sqrt](n13)
//!                                                      n15 = Tag[Float64](n14)
//! n12 = Return(n10)                                    n12 = Return(n15)
//! ```
//!
//! No feedback describes the arguments of a built-in. So an expansion handles the usual ones, and
//! guards against all others, for which the interpreter makes the real call. A site where that
//! happens too often keeps its call. Each expansion must therefore keep three rules:
//!
//! - It checks its receiver and its arguments itself. With `call`, they can be anything.
//! - All its guards come before its first write, since a failed guard has the whole call made
//!   again.
//! - It neither throws nor runs JavaScript, since it has no frame. Only `direct.rs`, `forward.rs`
//!   and `generator.rs` emit a call, as their last step.

mod array;
mod bigint;
mod binary;
mod direct;
mod forward;
mod generator;
mod iterator;
mod number;
mod recognize;
mod string;

use tiderace_runtime::feedback::Query;
use tiderace_runtime::iterator::NativeIterator;
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::{ElementType, ShapeId};

use self::direct::DirectCall;
use self::forward::ForwardedCall;
use self::number::NumberTest;
use self::string::StringRead;
use super::splice::ReplacedCall;
use super::{Decision, Reason};
use crate::build::{Assembler, Outcome};
use crate::ir::{FloatOp, FloatUnaryOp, Node, Nodes, Op, Signedness};

/// The nodes that take the place of a call.
pub(super) enum Expansion {
    /// `call`, `apply` or a bound function: the call that it would make.
    Forward(ForwardedCall),
    /// The same for `apply` with a list that another `apply` is given too.
    ForwardSharedList(ForwardedCall),
    /// The call of the script that does the work of a function with a callback.
    Steps(ForwardedCall),
    Direct(DirectCall),

    /// A function of `Math` that is one operator.
    FloatUnary(FloatUnaryOp),
    /// A function of `Math` that stays a call, but of this plain function of a float.
    FloatFunction(fn(f64) -> f64),
    /// An operator that is applied to two or more arguments, from left to right.
    FloatFold(FloatOp),
    Imul,
    Clz32,
    Round,
    /// `Number.isNaN` and its kin, which are false for what is no number.
    TestAnyValue(NumberTest),
    /// The global `isNaN` and `isFinite`. They would convert what is no number, so that is guarded
    /// against.
    TestNumber(NumberTest),

    ReadString(StringRead),
    FromCharCode,

    ToBigInt,
    /// `asIntN` or `asUintN`, with this constant number of bits.
    WrapBigInt(Signedness, u32),

    /// `Object.hasOwn`
    HasOwn,
    HasOwnProperty,

    ArrayPush,
    ArrayPop,
    ArrayAt,
    IsArray,
    /// `new Array(length)`, with a small constant.
    NewArray {
        length: usize,
    },

    TypedArrayLength,
    ReadView(ElementType),
    WriteView(ElementType),

    /// A helper that only reads a collection, which must have this shape.
    Lookup(Helper, ShapeId),
    IteratorNext(NativeIterator),
    GeneratorNext,
}

impl Expansion {
    /// The reason and the detail that a report gives.
    ///
    /// Stored expectations and reports pin the reason. So a function that a release has reported
    /// as `native` keeps that reason, and only the detail tells that it has a faster way now.
    pub(super) fn explanation(&self) -> (Reason, &'static str) {
        use Expansion::*;
        match self {
            Direct(_) | GeneratorNext => (Reason::Native, "called directly"),
            Steps(_) => (Reason::Native, Decision::HANDED_TO_STEPS),
            ForwardSharedList(_) => (Reason::Native, Decision::HANDED_TO_TARGET),
            ToBigInt | WrapBigInt(..) | HasOwn | HasOwnProperty => {
                (Reason::Native, Decision::DONE_WITHOUT_A_CALL)
            }

            Forward(_)
            | FloatUnary(_)
            | FloatFunction(_)
            | FloatFold(_)
            | Imul
            | Clz32
            | Round
            | TestAnyValue(_)
            | TestNumber(_)
            | ReadString(_)
            | FromCharCode
            | ArrayPush
            | ArrayPop
            | ArrayAt
            | IsArray
            | NewArray { .. }
            | TypedArrayLength
            | ReadView(_)
            | WriteView(_)
            | Lookup(..)
            | IteratorNext(_) => (Reason::Builtin, "replaced by graph nodes"),
        }
    }
}

impl Assembler<'_> {
    /// Builds `expansion` at the cursor. `recognize` has seen to it that the call has the arguments
    /// that are read here.
    pub(super) fn build_builtin(&mut self, expansion: Expansion, call: &ReplacedCall) -> Outcome {
        let receiver = call.receiver;
        let arguments = &call.arguments[..];
        let result = match expansion {
            Expansion::Forward(forwarded)
            | Expansion::ForwardSharedList(forwarded)
            | Expansion::Steps(forwarded) => {
                return self.forward(call, &forwarded);
            }
            Expansion::Direct(direct) => return self.call_direct(direct, call),
            Expansion::GeneratorNext => return self.generator_next(call),

            Expansion::FloatUnary(op) => self.float_unary(op, arguments[0]),
            Expansion::FloatFunction(function) => self.float_function(function, arguments[0]),
            Expansion::FloatFold(op) => self.float_fold(op, arguments),
            Expansion::Imul => self.imul(arguments[0], arguments[1]),
            Expansion::Clz32 => self.clz32(arguments[0]),
            Expansion::Round => self.round(arguments[0]),
            Expansion::TestAnyValue(test) => self.test_any_value(test, arguments[0]),
            Expansion::TestNumber(test) => self.test_number(test, arguments[0]),

            Expansion::ReadString(read) => self.read_string(read, receiver, arguments[0]),
            Expansion::FromCharCode => self.string_from_char_code(arguments[0]),

            Expansion::ToBigInt => self.int32_to_bigint(arguments[0]),
            Expansion::WrapBigInt(sign, bits) => self.wrap_bigint(sign, bits, arguments[1]),

            Expansion::HasOwn => self.emit(Op::LookUp(Query::HasOwn), arguments),
            Expansion::HasOwnProperty => {
                self.emit(Op::LookUp(Query::HasOwn), &[receiver, arguments[0]])
            }

            Expansion::ArrayPush => self.array_push(receiver, arguments[0]),
            Expansion::ArrayPop => self.array_pop(receiver),
            Expansion::ArrayAt => self.array_at(receiver, arguments[0]),
            Expansion::IsArray => self.is_array(arguments[0]),
            Expansion::NewArray { length } => self.array_of_holes(length),

            Expansion::TypedArrayLength => self.typed_array_length(receiver),
            Expansion::ReadView(element) => self.read_view(element, receiver, arguments),
            Expansion::WriteView(element) => self.write_view(element, receiver, arguments),

            Expansion::Lookup(helper, shape) => self.lookup(helper, shape, receiver, arguments),
            Expansion::IteratorNext(kind) => self.iterator_next(kind, receiver),
        };

        let result = self.graph.tag(result);
        Outcome {
            returns: vec![self.arm(result)],
            throws: Vec::new(),
        }
    }

    fn lookup(
        &mut self,
        helper: Helper,
        shape: ShapeId,
        collection: Node,
        arguments: &[Node],
    ) -> Node {
        self.check_shape(collection, shape);
        let mut values = Nodes::from_slice(&[collection]);
        values.extend_from_slice(arguments);
        self.emit(Op::Generic(helper), &values)
    }
}
