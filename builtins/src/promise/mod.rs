//! [Promise objects](https://tc39.es/ecma262/#sec-promise-objects), and `queueMicrotask`.

mod combine;

use tiderace_runtime::function::{Args, NativeFn, NativeFunction};
use tiderace_runtime::library::{Intrinsic, Original};
use tiderace_runtime::object::{Attributes, Object};
use tiderace_runtime::ops::require_object;
use tiderace_runtime::promise::{Capability, Outcome, Promise, PromiseSlots, Reaction};
use tiderace_runtime::string::Name;
use tiderace_runtime::{JsResult, Value, Vm};

use super::function::require_callable;
use super::{Member, Spec};
use combine::{Combinator, combine};

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "Promise",
    1,
    construct,
    Intrinsic::PromisePrototype,
    &[
        Member::method("all", 1, |vm, args| combine(vm, args, Combinator::All)),
        Member::method("allSettled", 1, |vm, args| {
            combine(vm, args, Combinator::AllSettled)
        }),
        Member::method("any", 1, |vm, args| combine(vm, args, Combinator::Any)),
        Member::method("race", 1, |vm, args| combine(vm, args, Combinator::Race)),
        Member::method("reject", 1, |vm, args| {
            concluded(vm, args.this, |_| Ok(Err(args.get(0))))
        }),
        Member::method("resolve", 1, |vm, args| {
            promise_resolve(vm, args.this, args.get(0))
        })
        .known_as(Original::PromiseResolve),
        Member::method("try", 1, attempt),
        Member::method("withResolvers", 0, with_resolvers),
        Member::SPECIES.known_as(Original::PromiseSpecies),
    ],
);

pub(super) static PROTOTYPE: Spec = Spec::object(&[
    Member::intrinsic("constructor", Intrinsic::Promise),
    Member::method("then", 2, then).known_as(Original::PromiseThen),
    Member::method("catch", 1, catch),
    Member::method("finally", 1, finally),
    Member::tag("Promise"),
]);

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    args.require_new(vm, "Promise")?;
    let executor = require_callable(vm, args.get(0))?;
    let prototype = args.new_prototype(vm, Intrinsic::PromisePrototype)?;
    let promise = Promise::with_prototype(vm, prototype);
    promise
        .follow(vm, Value::UNDEFINED, executor)
        .map(|()| promise.into())
}

/// A promise from `constructor`, resolved or rejected with what `outcome` then gives.
fn concluded(
    vm: &mut Vm,
    constructor: Value,
    outcome: impl FnOnce(&mut Vm) -> JsResult<Outcome>,
) -> JsResult<Value> {
    let (capability, outcome) = (Capability::new(vm, constructor)?, outcome(vm)?);
    capability
        .conclude(vm, outcome)
        .map(|()| capability.promise())
}

/// [PromiseResolve](https://tc39.es/ecma262/#sec-promise-resolve)
fn promise_resolve(vm: &mut Vm, constructor: Value, value: Value) -> JsResult<Value> {
    if constructor == vm.intrinsic(Intrinsic::Promise).into() {
        return Promise::of(vm, value).map(Value::from);
    }
    require_object(vm, constructor, "The receiver of Promise.resolve")?;
    if value.as_instance::<PromiseSlots>().is_some()
        && value.get(vm, Name::constructor)? == constructor
    {
        return Ok(value);
    }
    concluded(vm, constructor, |_| Ok(Ok(value)))
}

fn attempt(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    concluded(vm, args.this, |vm| {
        let result = vm.call(args.get(0), Value::UNDEFINED, args.rest(1));
        vm.outcome(result)
    })
}

fn with_resolvers(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let capability = Capability::new(vm, args.this)?;
    let ([resolve, reject], object) = (capability.functions(vm), Object::new(vm));
    for (key, value) in [
        ("promise", capability.promise()),
        ("resolve", resolve),
        ("reject", reject),
    ] {
        object.add_property(vm, key, value, Attributes::ALL);
    }
    Ok(object.into())
}

fn then(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let promise: Promise = args.this_instance(vm, "Promise")?;
    perform_then(vm, promise, args.get(0), args.get(1))
}

fn catch(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    match Promise::untouched(vm, args.this) {
        Some(promise) => perform_then(vm, promise, Value::UNDEFINED, args.get(0)),
        None => args
            .this
            .invoke(vm, Name::then, &[Value::UNDEFINED, args.get(0)]),
    }
}

#[inline(always)]
fn perform_then(
    vm: &mut Vm,
    promise: Promise,
    on_fulfilled: Value,
    on_rejected: Value,
) -> JsResult<Value> {
    let capability = if promise.is_untouched(vm) {
        Capability::Original(Promise::pending(vm))
    } else {
        let constructor = promise
            .object()
            .species_constructor(vm, Intrinsic::Promise)?;
        Capability::new(vm, constructor)?
    };
    let reaction = Reaction {
        on_fulfilled,
        on_rejected,
        target: capability.pack(vm),
    };
    promise.subscribe(vm, reaction);
    Ok(capability.promise())
}

fn finally(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let promise = require_object(vm, args.this, "The receiver of Promise.prototype.finally")?;
    let (constructor, callback) = (
        promise.species_constructor(vm, Intrinsic::Promise)?,
        args.get(0),
    );
    let steps: [NativeFn; 2] = [
        |vm, args| after_callback(vm, args, |vm, args| Ok(args.captured(vm).get(0))),
        |vm, args| after_callback(vm, args, |vm, args| Err(vm.throw(args.captured(vm).get(0)))),
    ];
    let handlers = steps.map(|step| match callback.is_callable() {
        true => NativeFunction::closure(vm, "", 1, step, &[callback, constructor]).into(),
        false => callback,
    });
    args.this.invoke(vm, Name::then, &handlers)
}

/// A handler of `finally`: calls the callback, waits for its result, and has `pass_on` repeat the
/// first outcome.
fn after_callback(vm: &mut Vm, args: &Args<'_>, pass_on: NativeFn) -> JsResult<Value> {
    let captured = args.captured(vm);
    let result = vm.call(captured.get(0), Value::UNDEFINED, &[])?;
    let promise = promise_resolve(vm, captured.get(1), result)?;
    let pass_on = NativeFunction::closure(vm, "", 0, pass_on, &[args.get(0)]);
    promise.invoke(vm, Name::then, &[pass_on.into()])
}

pub(super) fn queue_microtask(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let callback = require_callable(vm, args.get(0))?;
    vm.enqueue_call(callback);
    Ok(Value::UNDEFINED)
}
