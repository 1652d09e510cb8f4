//! [DisposableStack and
//! AsyncDisposableStack](https://tc39.es/proposal-explicit-resource-management/). They differ only
//! in the method that they look for and in how they dispose, so each function takes `IS_ASYNC`.

use tiderace_runtime::function::{Args, NativeFn, NativeFunction};
use tiderace_runtime::heap::{Gc, List};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Array, Instance, Payload};
use tiderace_runtime::ops::require_object;
use tiderace_runtime::string::WellKnown;
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::error::suppressed_error;
use super::function::require_callable;
use super::{Member, Spec};

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "DisposableStack",
    0,
    construct::<false>,
    Intrinsic::DisposableStackPrototype,
    &[],
);

pub(super) static ASYNC_CONSTRUCTOR: Spec = Spec::constructor(
    "AsyncDisposableStack",
    0,
    construct::<true>,
    Intrinsic::AsyncDisposableStackPrototype,
    &[],
);

macro_rules! prototype {
    (
        $is_async:literal, $constructor:ident,
        $dispose:ident as $name:literal and $symbol:literal
    ) => {
        Spec::object(&[
            Member::intrinsic("constructor", Intrinsic::$constructor),
            Member::method("adopt", 2, adopt::<$is_async>),
            Member::method("defer", 1, defer::<$is_async>),
            Member::intrinsic($name, Intrinsic::$dispose),
            Member::getter("disposed", |vm, args| {
                Ok(stack::<$is_async>(vm, args)?.data().0.is_none().into())
            }),
            Member::method("move", 0, transfer::<$is_async>),
            Member::method("use", 1, use_resource::<$is_async>),
            Member::intrinsic($symbol, Intrinsic::$dispose),
            Member::tag(stringify!($constructor)),
        ])
    };
}

pub(super) static PROTOTYPE: Spec =
    prototype!(false, DisposableStack, Dispose as "dispose" and "@@dispose");

pub(super) static ASYNC_PROTOTYPE: Spec =
    prototype!(true, AsyncDisposableStack, DisposeAsync as "disposeAsync" and "@@asyncDispose");

pub(super) static DISPOSE: Spec = Spec::function("dispose", 0, dispose);

pub(super) static DISPOSE_ASYNC: Spec = Spec::function("disposeAsync", 0, dispose_async);

pub(super) static DISPOSE_ASYNC_STEPS: Spec = Spec::script(include_str!("dispose_async.js"));

/// Each method followed by its receiver, until the stack is disposed. An `undefined` method stands
/// for an `await`.
struct Stack<const IS_ASYNC: bool>(Option<List>);

trace_fields!(impl[const IS_ASYNC: bool] Stack<IS_ASYNC> { 0 });

impl<const IS_ASYNC: bool> Payload for Stack<IS_ASYNC> {}

impl<const IS_ASYNC: bool> Stack<IS_ASYNC> {
    const PROTOTYPE: Intrinsic = if IS_ASYNC {
        Intrinsic::AsyncDisposableStackPrototype
    } else {
        Intrinsic::DisposableStackPrototype
    };
}

fn construct<const IS_ASYNC: bool>(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if args.new_target.is_undefined() {
        return Err(vm.type_error("The constructor of a disposable stack requires 'new'"));
    }
    let prototype = args.new_prototype(vm, Stack::<IS_ASYNC>::PROTOTYPE)?;
    Ok(Instance::new(vm, Some(prototype), Stack::<IS_ASYNC>(Some(List::new()))).into())
}

fn stack<const IS_ASYNC: bool>(
    vm: &mut Vm,
    args: &Args<'_>,
) -> JsResult<Gc<Instance<Stack<IS_ASYNC>>>> {
    let expected = if IS_ASYNC {
        "an AsyncDisposableStack"
    } else {
        "a DisposableStack"
    };
    args.this
        .as_instance()
        .ok_or_else(|| vm.type_error(format!("{:?} is not {expected}", args.this)))
}

fn pending_stack<const IS_ASYNC: bool>(
    vm: &mut Vm,
    args: &Args<'_>,
) -> JsResult<Gc<Instance<Stack<IS_ASYNC>>>> {
    let stack = stack(vm, args)?;
    let is_pending = stack.data().0.is_some();
    if is_pending {
        Ok(stack)
    } else {
        Err(vm.reference_error("The stack has already been disposed"))
    }
}

/// Adds the method and the receiver that `resource` gives to the receiving stack.
fn add<const IS_ASYNC: bool>(
    vm: &mut Vm,
    args: &Args<'_>,
    resource: impl FnOnce(&mut Vm) -> JsResult<Option<[Value; 2]>>,
) -> JsResult<()> {
    let (stack, resource) = (pending_stack::<IS_ASYNC>(vm, args)?, resource(vm)?);
    let mut resources = stack.data_mut(vm).0.take();
    resources
        .as_mut()
        .zip(resource)
        .into_iter()
        .for_each(|(list, resource)| list.extend_from_slice(vm, &resource));
    stack.data_mut(vm).0 = resources;
    Ok(())
}

/// A function that finds the function to call and one more value in what it has captured.
fn closure(vm: &mut Vm, function: NativeFn, captured: [Value; 2]) -> Value {
    NativeFunction::closure(vm, "", 0, function, &captured).into()
}

fn adopt<const IS_ASYNC: bool>(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let release: NativeFn = |vm, args| {
        vm.call(
            args.captured(vm).get(0),
            Value::UNDEFINED,
            &[args.captured(vm).get(1)],
        )
    };
    add::<IS_ASYNC>(vm, args, |vm| {
        let on_dispose = require_callable(vm, args.get(1))?;
        Ok(Some([
            closure(vm, release, [on_dispose, args.get(0)]),
            Value::UNDEFINED,
        ]))
    })?;
    Ok(args.get(0))
}

fn defer<const IS_ASYNC: bool>(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    add::<IS_ASYNC>(vm, args, |vm| {
        Ok(Some([require_callable(vm, args.get(0))?, Value::UNDEFINED]))
    })?;
    Ok(Value::UNDEFINED)
}

fn use_resource<const IS_ASYNC: bool>(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let value = args.get(0);
    add::<IS_ASYNC>(vm, args, |vm| match value.is_nullish() {
        true => Ok(IS_ASYNC.then_some([Value::UNDEFINED; 2])),
        false => Ok(Some([dispose_method(vm, value, IS_ASYNC)?, value])),
    })?;
    Ok(value)
}

/// [GetDisposeMethod](https://tc39.es/proposal-explicit-resource-management/#sec-getdisposemethod),
/// which must exist.
pub fn dispose_method(vm: &mut Vm, resource: Value, is_async: bool) -> JsResult<Value> {
    require_object(vm, resource, "A disposable resource")?;
    if is_async && let Some(method) = resource.get_method(vm, WellKnown::AsyncDispose)? {
        return Ok(method);
    }
    let Some(method) = resource.get_method(vm, WellKnown::Dispose)? else {
        return Err(vm.type_error(format!("{resource:?} is not disposable")));
    };
    // What a synchronous method returns is not awaited.
    let without_result: NativeFn = |vm, args| {
        vm.call(args.captured(vm).get(0), args.captured(vm).get(1), &[])
            .map(|_| Value::UNDEFINED)
    };
    Ok(if is_async {
        closure(vm, without_result, [method, resource])
    } else {
        method
    })
}

fn transfer<const IS_ASYNC: bool>(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (stack, prototype) = (
        pending_stack::<IS_ASYNC>(vm, args)?,
        vm.intrinsic(Stack::<IS_ASYNC>::PROTOTYPE),
    );
    let resources = stack.data_mut(vm).0.take();
    Ok(Instance::new(vm, Some(prototype), Stack::<IS_ASYNC>(resources)).into())
}

fn take_resources<const IS_ASYNC: bool>(vm: &mut Vm, args: &Args<'_>) -> JsResult<List> {
    Ok(stack::<IS_ASYNC>(vm, args)?
        .data_mut(vm)
        .0
        .take()
        .unwrap_or_default())
}

fn dispose(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let mut failure = None;
    for resource in take_resources::<false>(vm, args)?.rchunks(2) {
        if let Err(throw) = vm.call(resource[0], resource[1], &[]) {
            let error = vm.catch(throw)?;
            failure = Some(failure.map_or(error, |earlier| suppressed_error(vm, error, earlier)));
        }
    }
    failure.map_or(Ok(Value::UNDEFINED), |error| Err(vm.throw(error)))
}

fn dispose_async(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let take: NativeFn = |vm, args| {
        take_resources::<true>(vm, args).map(|list| Array::from_values(vm, &list).into())
    };
    let suppress: NativeFn = |vm, args| Ok(suppressed_error(vm, args.get(0), args.get(1)));
    let steps = [take, suppress].map(|function| NativeFunction::new(vm, "", 0, function).into());
    let script = vm.intrinsic(Intrinsic::DisposeAsyncSteps);
    vm.call(script.into(), args.this, &steps)
}
