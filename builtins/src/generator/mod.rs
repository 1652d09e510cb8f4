//! [Generators](https://tc39.es/ecma262/#sec-generator-objects), async functions and async
//! generators: their constructors and prototypes.

pub(super) mod from_sync;

use tiderace_frontend::tree::{Flavor, ResumeMode};
use tiderace_runtime::coroutine::Coroutine;
use tiderace_runtime::function::{Args, NativeFunction};
use tiderace_runtime::heap::Gc;
use tiderace_runtime::language::eval::create_dynamic_function;
use tiderace_runtime::library::{Builtin, Intrinsic};
use tiderace_runtime::object::Attributes;
use tiderace_runtime::promise::{Promise, Reaction};
use tiderace_runtime::string::Name;
use tiderace_runtime::{JsResult, Value, Vm};

use super::{Member, Spec};

macro_rules! function_type {
    (
        $flavor:ident: $constructor:ident => $name:ident,
        $prototype:ident => $functions:ident
        $(, $instances:ident)?
    ) => {
        pub(super) static $constructor: Spec = Spec::constructor(
            stringify!($name),
            1,
            |vm, args| create_dynamic_function(vm, args, Flavor::$flavor),
            Intrinsic::$functions,
            &[],
        )
        .inherits(Some(Intrinsic::Function));

        pub(super) static $prototype: Spec = Spec::object(&[
            $(fixed("prototype", Intrinsic::$instances),)?
            fixed("constructor", Intrinsic::$name),
            Member::tag(stringify!($name)),
        ])
        .inherits(Some(Intrinsic::FunctionPrototype));
    };
}

function_type!(
    Generator: FUNCTION => GeneratorFunction,
    FUNCTION_PROTOTYPE => GeneratorFunctionPrototype,
    GeneratorPrototype
);
function_type!(
    Async: ASYNC_FUNCTION => AsyncFunction,
    ASYNC_FUNCTION_PROTOTYPE => AsyncFunctionPrototype
);
function_type!(
    AsyncGenerator: ASYNC_GENERATOR_FUNCTION => AsyncGeneratorFunction,
    ASYNC_GENERATOR_FUNCTION_PROTOTYPE => AsyncGeneratorFunctionPrototype,
    AsyncGeneratorPrototype
);

pub(super) static PROTOTYPE: Spec = Spec::object(&[
    fixed("constructor", Intrinsic::GeneratorFunctionPrototype),
    Member::method("next", 1, |vm, args| resume(vm, args, ResumeMode::Next))
        .inlined_as(Builtin::GeneratorNext),
    Member::method("return", 1, |vm, args| resume(vm, args, ResumeMode::Return)),
    Member::method("throw", 1, |vm, args| resume(vm, args, ResumeMode::Throw)),
    Member::tag("Generator"),
])
.inherits(Some(Intrinsic::IteratorPrototype));

pub(super) static ASYNC_GENERATOR_PROTOTYPE: Spec = Spec::object(&[
    fixed("constructor", Intrinsic::AsyncGeneratorFunctionPrototype),
    Member::method("next", 1, |vm, args| request(vm, args, ResumeMode::Next)),
    Member::method("return", 1, |vm, args| {
        request(vm, args, ResumeMode::Return)
    }),
    Member::method("throw", 1, |vm, args| request(vm, args, ResumeMode::Throw)),
    Member::tag("AsyncGenerator"),
])
.inherits(Some(Intrinsic::AsyncIteratorPrototype));

pub(super) static ASYNC_ITERATOR_PROTOTYPE: Spec = Spec::object(&[
    Member::method("@@asyncIterator", 0, |_, args| Ok(args.this)),
    Member::method("@@asyncDispose", 0, dispose_async_iterator),
]);

const fn fixed(key: &'static str, value: Intrinsic) -> Member {
    Member::intrinsic(key, value).with(Attributes::CONFIGURABLE)
}

#[inline]
fn this_generator(vm: &mut Vm, args: &Args<'_>, flavor: Flavor) -> JsResult<Gc<Coroutine>> {
    args.this
        .cast::<Coroutine>()
        .filter(|generator| generator.closure.data.tree.flavor == flavor)
        .ok_or_else(|| {
            let expected = if flavor == Flavor::Generator {
                "a generator"
            } else {
                "an async generator"
            };
            vm.type_error(format!("{:?} is not {expected}", args.this))
        })
}

#[inline]
fn resume(vm: &mut Vm, args: &Args<'_>, mode: ResumeMode) -> JsResult<Value> {
    let generator = this_generator(vm, args, Flavor::Generator)?;
    generator.resume_generator(vm, mode, args.get(0))
}

/// `next`, `throw` and `return` of an async generator.
fn request(vm: &mut Vm, args: &Args<'_>, mode: ResumeMode) -> JsResult<Value> {
    let promise = Promise::pending(vm);
    match this_generator(vm, args, Flavor::AsyncGenerator) {
        Ok(generator) => generator.request(vm, mode, args.get(0), promise)?,
        Err(throw) => promise.complete(vm, Err(throw))?,
    }
    Ok(promise.into())
}

fn dispose_async_iterator(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let promise = Promise::pending(vm);
    let mut dispose = || {
        let Some(method) = args.this.get_method(vm, Name::r#return)? else {
            return promise.resolve(vm, Value::UNDEFINED);
        };
        let result = vm.call(method, args.this, &[])?;
        let on_fulfilled = NativeFunction::new(vm, "", 1, |_, _| Ok(Value::UNDEFINED)).into();
        Promise::of(vm, result)?.subscribe(
            vm,
            Reaction {
                on_fulfilled,
                ..Reaction::without_handlers(promise.into())
            },
        );
        Ok(())
    };
    dispose().or_else(|throw| promise.complete(vm, Err(throw)))?;
    Ok(promise.into())
}
