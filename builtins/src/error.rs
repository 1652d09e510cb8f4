//! [Error objects](https://tc39.es/ecma262/#sec-error-objects), and their `stack`.

use std::iter::successors;
use std::sync::Arc;

use tiderace_runtime::error::{ErrorData, STACK_TRACE_LIMIT};
use tiderace_runtime::function::{Args, Closure};
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Array, Attributes, Instance, Object, PropertyDescriptor};
use tiderace_runtime::ops::require_object;
use tiderace_runtime::stack::StackFrame;
use tiderace_runtime::string::{JsString, Name, StringBuilder};
use tiderace_runtime::{JsResult, Value, Vm};

use super::{Member, Spec};

/// How far down the stack the function at which a trace starts is looked for.
const MAX_HIDDEN_FRAMES: usize = 16;

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "Error",
    1,
    |vm, args| construct(vm, args, Intrinsic::ErrorPrototype, args.values).map(Value::from),
    Intrinsic::ErrorPrototype,
    &[
        Member::method("captureStackTrace", 2, capture_stack_trace),
        Member::method("isError", 1, |_, args| {
            Ok(args.get(0).as_instance::<ErrorData>().is_some().into())
        }),
    ],
);

pub(super) static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Error),
    Member::string("name", "Error"),
    Member::string("message", ""),
    Member::accessor("stack", get_stack, Some(set_stack)),
    Member::method("toString", 0, to_string),
]);

macro_rules! error_type {
    (
        $name:literal,
        $constructor:ident => $intrinsic:ident,
        $prototype:ident => $instances:ident
    ) => {
        error_type!($name, $constructor => $intrinsic, $prototype => $instances, 1, |vm, args| {
            construct(vm, args, Intrinsic::$instances, args.values).map(Value::from)
        });
    };
    (
        $name:literal,
        $constructor:ident => $intrinsic:ident,
        $prototype:ident => $instances:ident,
        $length:literal,
        $function:expr
    ) => {
        pub(super) static $constructor: Spec =
            Spec::constructor($name, $length, $function, Intrinsic::$instances, &[])
                .inherits(Some(Intrinsic::Error));

        pub(super) static $prototype: Spec = Spec::object(&[
            Member::intrinsic("constructor", Intrinsic::$intrinsic),
            Member::string("name", $name),
            Member::string("message", ""),
        ])
        .inherits(Some(Intrinsic::ErrorPrototype));
    };
}

error_type!("EvalError", EVAL => EvalError, EVAL_PROTOTYPE => EvalErrorPrototype);
error_type!("RangeError", RANGE => RangeError, RANGE_PROTOTYPE => RangeErrorPrototype);
error_type!(
    "ReferenceError",
    REFERENCE => ReferenceError,
    REFERENCE_PROTOTYPE => ReferenceErrorPrototype
);
error_type!("SyntaxError", SYNTAX => SyntaxError, SYNTAX_PROTOTYPE => SyntaxErrorPrototype);
error_type!("TypeError", TYPE => TypeError, TYPE_PROTOTYPE => TypeErrorPrototype);
error_type!("URIError", URI => UriError, URI_PROTOTYPE => UriErrorPrototype);
error_type!(
    "AggregateError",
    AGGREGATE => AggregateError,
    AGGREGATE_PROTOTYPE => AggregateErrorPrototype,
    2,
    aggregate
);
error_type!(
    "SuppressedError",
    SUPPRESSED => SuppressedError,
    SUPPRESSED_PROTOTYPE => SuppressedErrorPrototype,
    3,
    suppressed
);

/// `details` are the message and the options, as far as they were passed.
fn construct(
    vm: &mut Vm,
    args: &Args<'_>,
    default: Intrinsic,
    details: &[Value],
) -> JsResult<Gc<Object>> {
    let prototype = args.new_prototype(vm, default)?;
    let frames = frames_outside(vm, args.new_target);
    let error = ErrorData::with_frames(vm, prototype, frames);
    if let Some(message) = details.first().filter(|message| !message.is_undefined()) {
        let message = message.to_js_string(vm)?;
        error.add_property(vm, Name::message, message.into(), Attributes::HIDDEN);
    }
    if let Some(options) = details.get(1).and_then(|options| options.as_object())
        && options.has_property(vm, Name::cause)?
    {
        let cause = options.get(vm, Name::cause)?;
        error.add_property(vm, Name::cause, cause, Attributes::HIDDEN);
    }
    Ok(error)
}

fn aggregate(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let error = construct(vm, args, Intrinsic::AggregateErrorPrototype, args.rest(1))?;
    let errors = vm.iterable_to_list(args.get(0))?;
    let errors = Array::from_values(vm, &errors);
    error.add_property(vm, "errors", errors.into(), Attributes::HIDDEN);
    Ok(error.into())
}

fn suppressed(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let wrapper = construct(
        vm,
        args,
        Intrinsic::SuppressedErrorPrototype,
        &[args.get(2)],
    )?;
    Ok(with_suppressed(vm, wrapper, args.get(0), args.get(1)))
}

/// The `SuppressedError` for an `error` that was thrown while `earlier` was on its way.
pub fn suppressed_error(vm: &mut Vm, error: Value, earlier: Value) -> Value {
    let wrapper = vm.new_error(
        Intrinsic::SuppressedErrorPrototype,
        "An error was suppressed during disposal",
    );
    with_suppressed(vm, wrapper, error, earlier)
}

fn with_suppressed(vm: &mut Vm, wrapper: Gc<Object>, error: Value, earlier: Value) -> Value {
    wrapper.add_property(vm, "error", error, Attributes::HIDDEN);
    wrapper.add_property(vm, "suppressed", earlier, Attributes::HIDDEN);
    wrapper.into()
}

/// The stack trace without the innermost call of `function` and what that has called.
fn frames_outside(vm: &Vm, function: Value) -> Vec<StackFrame> {
    let Some(closure) = function.cast::<Closure>() else {
        return vm.stack_trace(STACK_TRACE_LIMIT);
    };
    let frames = vm.stack_trace(STACK_TRACE_LIMIT + MAX_HIDDEN_FRAMES);
    let call = frames
        .iter()
        .position(|frame| Arc::ptr_eq(&frame.tree, &closure.data.tree));
    frames
        .into_iter()
        .skip(call.map_or(0, |call| call + 1))
        .take(STACK_TRACE_LIMIT)
        .collect()
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let error = require_object(vm, args.this, "The receiver of Error.prototype.toString")?;
    headline(vm, error)?.finish(vm).map(Value::from)
}

/// `Name: message`
fn headline(vm: &mut Vm, error: Gc<Object>) -> JsResult<StringBuilder> {
    let mut text = StringBuilder::new();
    for (key, default) in [(Name::name, "Error"), (Name::message, "")] {
        let part = error.get(vm, key)?;
        let part = if part.is_undefined() {
            JsString::new(vm, default)
        } else {
            part.to_js_string(vm)?
        };
        if !part.is_empty() && !text.chars().is_empty() {
            text.push_str(": ");
        }
        text.push_string(vm, part)?;
    }
    Ok(text)
}

fn format_stack(vm: &mut Vm, error: Gc<Object>, frames: &[StackFrame]) -> JsResult<Value> {
    let mut text = headline(vm, error)?;
    for frame in frames {
        text.push_str(&format!("\n    at {frame}"));
        text.check_limits(vm)?;
    }
    text.finish(vm).map(Value::from)
}

/// An object that inherits from an error has its stack, as if that were a property of the error.
fn get_stack(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let mut chain = successors(args.this.as_object(), |object| object.shape(vm).prototype);
    let Some(error) = chain.find_map(Gc::cast::<Instance<ErrorData>>) else {
        return Ok(Value::UNDEFINED);
    };
    let frames = error.data().frames.clone();
    format_stack(vm, error.object(), &frames)
}

fn set_stack(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = require_object(vm, args.this, "The receiver of the stack setter")?;
    define_stack(vm, object, args.get(0))
}

fn capture_stack_trace(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let object = require_object(vm, args.get(0), "The target of Error.captureStackTrace")?;
    let frames = frames_outside(vm, args.get(1));
    let stack = format_stack(vm, object, &frames)?;
    define_stack(vm, object, stack)
}

fn define_stack(vm: &mut Vm, object: Gc<Object>, stack: Value) -> JsResult<Value> {
    object.define(
        vm,
        Name::stack,
        PropertyDescriptor::data(stack, Attributes::HIDDEN),
    )?;
    Ok(Value::UNDEFINED)
}
