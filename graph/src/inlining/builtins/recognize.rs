//! Decides whether a call of a native function can become graph nodes, and which.
//!
//! A built-in is known by its [`Builtin`], wherever the program may have put the function. The
//! table in [`Assembler::rule_for`] has a row for each. Nothing here changes the effect or the
//! control chain, so a call that is declined stays as it was.

use std::ops::RangeInclusive;

use tiderace_runtime::Value;
use tiderace_runtime::function::BoundFunction;
use tiderace_runtime::iterator::NativeIterator;
use tiderace_runtime::library::{Builtin, Original};
use tiderace_runtime::native::Helper;
use tiderace_runtime::object::ElementType;
use tiderace_runtime::object::keyed::{Map, Set, WeakMap};
use tiderace_runtime::tuning::building::MAX_NEW_ARRAY_LENGTH;
use tiderace_runtime::tuning::speculation::MAX_BUILTIN_FAILURES;

use super::Expansion;
use super::number::NumberTest;
use super::string::StringRead;
use crate::build::Assembler;
use crate::inlining::splice::TargetCheck;
use crate::ir::{CallForm, FloatOp, FloatUnaryOp, Node, Op, Signedness};

impl Assembler<'_> {
    /// What the call `node` can be replaced by, once `check` has shown that it calls `callee`.
    pub(in crate::inlining) fn recognize(
        &mut self,
        callee: Value,
        node: Node,
        check: TargetCheck,
    ) -> Option<Expansion> {
        let call = self.graph.call(node);
        let argument_count = call.arguments().len();
        if call.parameters.form != CallForm::Plain {
            return None;
        }
        if matches!(self.graph[node].op, Op::JSConstruct(_)) {
            return self.recognize_constructor(callee, node);
        }
        if self.failures() >= MAX_BUILTIN_FAILURES {
            return None;
        }

        if let Some(Original::CallsBack(steps)) = Original::of(callee) {
            return self.forward_to_steps(steps, node).map(Expansion::Steps);
        }
        let forwarded = if let Some(bound) = callee.as_instance::<BoundFunction>() {
            self.forward_bound(*bound.data(), node)
        } else {
            match Builtin::of(callee)? {
                Builtin::FunctionCall => self.forward_call(node),
                Builtin::FunctionApply => return self.recognize_apply(node, check),
                Builtin::BigInt => return self.recognize_to_bigint(node),
                Builtin::BigIntAsIntN => return self.recognize_wrap(node, Signedness::Signed),
                Builtin::BigIntAsUintN => return self.recognize_wrap(node, Signedness::Unsigned),
                builtin => {
                    let direct = self.recognize_direct(builtin, node);
                    return direct.or_else(|| self.recognize_by_rule(builtin, argument_count));
                }
            }
        };
        forwarded.map(Expansion::Forward)
    }

    fn recognize_by_rule(&mut self, builtin: Builtin, argument_count: usize) -> Option<Expansion> {
        let rule = self.rule_for(builtin)?;
        if !rule.argument_counts.contains(&argument_count) {
            return None;
        }
        let is_safe = match rule.assumption {
            None => true,
            Some(Assumption::NoInheritedElements) => self.assume_no_inherited_elements(),
        };
        if !is_safe {
            return None;
        }

        // These fail for a subclass, for a proxy, for a string in place of a number, or for an
        // array-like. A site that has met one will meet it again, so they get no second try.
        let has_one_try = matches!(
            rule.expansion,
            Expansion::Lookup(..)
                | Expansion::HasOwn
                | Expansion::HasOwnProperty
                | Expansion::TestNumber(_)
                | Expansion::IteratorNext(_)
        );
        if has_one_try && self.failures() > 0 {
            return None;
        }
        Some(rule.expansion)
    }

    /// The match has no wildcard, so a new `Builtin` does not compile until it has its row.
    fn rule_for(&mut self, builtin: Builtin) -> Option<Rule> {
        use Assumption::NoInheritedElements;
        use Builtin::*;
        let float_unary = |op| exactly(1, Expansion::FloatUnary(op));
        let read_view = |ty| at_least(1, Expansion::ReadView(ty));
        let write_view = |ty| at_least(2, Expansion::WriteView(ty));
        let lookup = |count, helper, shape| exactly(count, Expansion::Lookup(helper, shape));
        let next = |kind| at_least(0, Expansion::IteratorNext(kind));

        let rule = match builtin {
            // These depend on more than the number of arguments. See `recognize`.
            FunctionApply | FunctionCall | Array => return None,
            BigInt | BigIntAsIntN | BigIntAsUintN => return None,
            Number | NumberToFixed | NumberToString | ParseFloat | ParseInt | String | StringAt
            | StringEndsWith | StringIncludes | StringIndexOf | StringLastIndexOf
            | StringPadEnd | StringPadStart | StringRepeat | StringSlice | StringStartsWith
            | StringSubstr | StringSubstring | StringToLowerCase | StringToUpperCase
            | StringTrim => return None,

            IsFinite => exactly(1, Expansion::TestNumber(NumberTest::Finite)),
            IsNan => exactly(1, Expansion::TestNumber(NumberTest::Nan)),
            NumberIsFinite => exactly(1, Expansion::TestAnyValue(NumberTest::Finite)),
            NumberIsInteger => exactly(1, Expansion::TestAnyValue(NumberTest::Integer)),
            NumberIsNan => exactly(1, Expansion::TestAnyValue(NumberTest::Nan)),

            MathAbs => float_unary(FloatUnaryOp::Abs),
            MathCeil => float_unary(FloatUnaryOp::Ceil),
            MathClz32 => exactly(1, Expansion::Clz32),
            MathFloor => float_unary(FloatUnaryOp::Floor),
            MathFround => float_unary(FloatUnaryOp::RoundToFloat32),
            MathImul => exactly(2, Expansion::Imul),
            MathMax => at_least(2, Expansion::FloatFold(FloatOp::Max)),
            MathMin => at_least(2, Expansion::FloatFold(FloatOp::Min)),
            MathPow => exactly(2, Expansion::FloatFold(FloatOp::Power)),
            MathRound => exactly(1, Expansion::Round),
            MathSqrt => float_unary(FloatUnaryOp::Sqrt),
            MathTrunc => float_unary(FloatUnaryOp::Trunc),
            MathAcos | MathAcosh | MathAsin | MathAsinh | MathAtan | MathAtanh | MathCbrt
            | MathCos | MathCosh | MathExp | MathExpm1 | MathF16round | MathLog | MathLog10
            | MathLog1p | MathLog2 | MathSign | MathSin | MathSinh | MathTan | MathTanh => {
                let function = (self.vm.library.math_function)(builtin)?;
                exactly(1, Expansion::FloatFunction(function))
            }

            StringCharAt => exactly(1, Expansion::ReadString(StringRead::Char)),
            StringCharCodeAt => exactly(1, Expansion::ReadString(StringRead::CharCode)),
            StringCodePointAt => exactly(1, Expansion::ReadString(StringRead::CodePoint)),
            StringFromCharCode => exactly(1, Expansion::FromCharCode),

            ObjectHasOwn => exactly(2, Expansion::HasOwn),
            ObjectHasOwnProperty => exactly(1, Expansion::HasOwnProperty),

            ArrayAt => exactly(1, Expansion::ArrayAt).assuming(NoInheritedElements),
            ArrayIsArray => exactly(1, Expansion::IsArray),
            ArrayPop => exactly(0, Expansion::ArrayPop).assuming(NoInheritedElements),
            ArrayPush => exactly(1, Expansion::ArrayPush).assuming(NoInheritedElements),

            TypedArrayLength => exactly(0, Expansion::TypedArrayLength),
            ViewGetInt8 => read_view(ElementType::Int8),
            ViewGetUint8 => read_view(ElementType::Uint8),
            ViewGetInt16 => read_view(ElementType::Int16),
            ViewGetUint16 => read_view(ElementType::Uint16),
            ViewGetInt32 => read_view(ElementType::Int32),
            ViewGetUint32 => read_view(ElementType::Uint32),
            ViewGetFloat32 => read_view(ElementType::Float32),
            ViewGetFloat64 => read_view(ElementType::Float64),
            ViewSetInt8 => write_view(ElementType::Int8),
            ViewSetUint8 => write_view(ElementType::Uint8),
            ViewSetInt16 => write_view(ElementType::Int16),
            ViewSetUint16 => write_view(ElementType::Uint16),
            ViewSetInt32 => write_view(ElementType::Int32),
            ViewSetUint32 => write_view(ElementType::Uint32),
            ViewSetFloat32 => write_view(ElementType::Float32),
            ViewSetFloat64 => write_view(ElementType::Float64),

            MapGet => lookup(1, Helper::MapGet, Map::original_shape(self.vm)),
            MapHas => lookup(1, Helper::MapHas, Map::original_shape(self.vm)),
            MapSize => lookup(0, Helper::MapSize, Map::original_shape(self.vm)),
            SetHas => lookup(1, Helper::SetHas, Set::original_shape(self.vm)),
            SetSize => lookup(0, Helper::SetSize, Set::original_shape(self.vm)),
            WeakMapGet => lookup(1, Helper::WeakMapGet, WeakMap::original_shape(self.vm)),

            ArrayIteratorNext => next(NativeIterator::Array),
            MapIteratorNext => next(NativeIterator::Map),
            SetIteratorNext => next(NativeIterator::Set),
            StringIteratorNext => next(NativeIterator::String),
            GeneratorNext => at_least(0, Expansion::GeneratorNext),
        };
        Some(rule)
    }

    /// `new Array()`, and `new Array(n)` with a small constant. A subclass stays a call.
    fn recognize_constructor(&self, callee: Value, node: Node) -> Option<Expansion> {
        let call = self.graph.call(node);
        if Builtin::of(callee)? != Builtin::Array || call.new_target() != call.target() {
            return None;
        }
        let length = match *call.arguments() {
            [] => 0,
            [argument] => {
                let int = self.graph.as_constant(argument)?.as_int()?;
                usize::try_from(int).ok()?
            }
            _ => return None,
        };
        (length <= MAX_NEW_ARRAY_LENGTH).then_some(Expansion::NewArray { length })
    }
}

/// When a built-in is expanded, and into what.
struct Rule {
    /// A call with any other number of arguments stays a call.
    argument_counts: RangeInclusive<usize>,
    assumption: Option<Assumption>,
    expansion: Expansion,
}

/// A fact about the whole realm that an expansion relies on.
#[derive(Clone, Copy)]
enum Assumption {
    NoInheritedElements,
}

fn exactly(count: usize, expansion: Expansion) -> Rule {
    Rule {
        argument_counts: count..=count,
        assumption: None,
        expansion,
    }
}

fn at_least(count: usize, expansion: Expansion) -> Rule {
    Rule {
        argument_counts: count..=usize::MAX,
        assumption: None,
        expansion,
    }
}

impl Rule {
    fn assuming(mut self, assumption: Assumption) -> Rule {
        self.assumption = Some(assumption);
        self
    }
}
