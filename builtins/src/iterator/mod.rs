//! [The Iterator constructor and its prototype](https://tc39.es/ecma262/#sec-iterator-objects).

mod adapt;
mod concat;
mod consume;
mod helper;
mod zip;

pub(super) use helper::HELPER_PROTOTYPE;

use tiderace_runtime::function::Args;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Instance, IntoKey, Object, Payload};
use tiderace_runtime::ops::{
    IteratorRecord, close_iterator_throwing, ordinary_has_instance, require_object,
};
use tiderace_runtime::string::{JsString, Name, WellKnown};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::function::require_callable;
use super::{Member, Spec};

const MAX_SAFE_INTEGER: f64 = ((1u64 << 53) - 1) as f64;

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "Iterator",
    0,
    construct,
    Intrinsic::IteratorPrototype,
    &[
        Member::method("concat", 0, concat::concat),
        Member::method("from", 1, from),
        Member::method("zip", 1, zip::zip),
        Member::method("zipKeyed", 1, zip::zip_keyed),
    ],
);

pub(super) static PROTOTYPE: Spec = Spec::object(&[
    Member::accessor(
        "constructor",
        |vm, _| Ok(vm.intrinsic(Intrinsic::Iterator).into()),
        Some(|vm, args| shadow(vm, args, Name::constructor)),
    ),
    Member::method("chunks", 1, adapt::chunks),
    Member::method("drop", 1, adapt::drop),
    Member::method("every", 1, consume::every),
    Member::method("filter", 1, adapt::filter),
    Member::method("find", 1, consume::find),
    Member::method("flatMap", 1, adapt::flat_map),
    Member::method("forEach", 1, consume::for_each),
    Member::method("includes", 1, consume::includes),
    Member::method("map", 1, adapt::map),
    Member::method("reduce", 1, consume::reduce),
    Member::method("some", 1, consume::some),
    Member::method("take", 1, adapt::take),
    Member::method("toArray", 0, consume::to_array),
    Member::method("windows", 1, adapt::windows),
    Member::method("@@dispose", 0, |vm, args| {
        call_return(vm, args.this).map(|_| Value::UNDEFINED)
    }),
    Member::method("@@iterator", 0, |_, args| Ok(args.this)),
    Member::accessor(
        "@@toStringTag",
        |vm, _| Ok(JsString::new(vm, "Iterator").into()),
        Some(|vm, args| shadow(vm, args, WellKnown::ToStringTag)),
    ),
]);

pub(super) static WRAPPER_PROTOTYPE: Spec = Spec::object(&[
    Member::method("next", 0, wrapper_next),
    Member::method("return", 0, wrapper_return),
])
.inherits(Some(Intrinsic::IteratorPrototype));

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if args
        .new_target
        .as_object()
        .is_none_or(|target| target == args.callee)
    {
        return Err(vm.type_error("Iterator is abstract: only a subclass can be constructed"));
    }
    let prototype = args.new_prototype(vm, Intrinsic::IteratorPrototype)?;
    Ok(Object::with_prototype(vm, Some(prototype)).into())
}

/// [SetterThatIgnoresPrototypeProperties](https://tc39.es/ecma262/#sec-SetterThatIgnoresPrototypeProperties)
fn shadow(vm: &mut Vm, args: &Args<'_>, key: impl IntoKey) -> JsResult<Value> {
    let (object, key) = (
        require_object(vm, args.this, "The receiver of a setter")?,
        key.into_key(vm),
    );
    if object == vm.intrinsic(Intrinsic::IteratorPrototype) {
        return Err(vm.cannot_assign(args.this, key));
    }
    match object.get_own_property(vm, key)? {
        Some(_) => object.set(vm, key, args.get(0))?,
        None => object.create_data_property(vm, key, args.get(0))?,
    }
    Ok(Value::UNDEFINED)
}

/// What the `return` method of `iterator` gives, if it has one.
fn call_return(vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
    iterator
        .get_method(vm, Name::r#return)?
        .map(|method| vm.call(method, iterator, &[]))
        .transpose()
}

/// The receiver as an iterator, and what `validate` makes of the arguments. A bad argument closes
/// the iterator.
fn receiver_with<T>(
    vm: &mut Vm,
    args: &Args<'_>,
    validate: impl FnOnce(&mut Vm) -> JsResult<T>,
) -> JsResult<(IteratorRecord, T)> {
    let iterator = require_object(vm, args.this, "The receiver of an iterator method")?;
    let validated = validate(vm).map_err(|throw| close_iterator_throwing(vm, iterator, throw))?;
    Ok((IteratorRecord::direct(vm, iterator)?, validated))
}

/// A function that is called with each value and its index.
#[derive(Clone, Copy)]
struct Callback {
    function: Value,
    index: u64,
}

trace_fields!(Callback { function } no_cells { index });

impl Callback {
    /// The receiver and the first argument of a method that takes a callback.
    fn with_receiver(vm: &mut Vm, args: &Args<'_>) -> JsResult<(IteratorRecord, Callback)> {
        receiver_with(vm, args, |vm| {
            Ok(Callback {
                function: require_callable(vm, args.get(0))?,
                index: 0,
            })
        })
    }

    /// The next value of `source` and the callback's result for it. A throw from the callback
    /// closes `source`.
    fn step(&mut self, vm: &mut Vm, source: IteratorRecord) -> JsResult<Option<(Value, Value)>> {
        let Some(value) = source.step_value(vm)? else {
            return Ok(None);
        };
        let result = vm.call(self.function, Value::UNDEFINED, &[value, self.index.into()]);
        self.index += 1;
        result
            .map(|result| Some((value, result)))
            .map_err(|throw| close_iterator_throwing(vm, source.iterator, throw))
    }

    /// The next value of `source` for which the truth of the result is `wanted`.
    fn find(
        &mut self,
        vm: &mut Vm,
        source: IteratorRecord,
        wanted: bool,
    ) -> JsResult<Option<Value>> {
        while let Some((value, result)) = self.step(vm, source)? {
            if result.is_truthy() == wanted {
                return Ok(Some(value));
            }
        }
        Ok(None)
    }
}

/// A number of values to take or to skip. Infinity becomes a count that is never reached.
fn to_count(vm: &mut Vm, number: f64) -> JsResult<u64> {
    match (0.0..=MAX_SAFE_INTEGER).contains(&number.trunc()) || number == f64::INFINITY {
        true => Ok(number as u64),
        false => Err(vm.range_error(format!("{:?} is not a valid count", Value::number(number)))),
    }
}

/// The choice that the string `option` names. The first is the default.
fn choose<T: Copy, const N: usize>(
    vm: &mut Vm,
    option: Value,
    choices: [(&str, T); N],
) -> JsResult<T> {
    let text = option
        .as_string()
        .map(|text| text.excerpt(JsString::MAX_SHOWN));
    let chosen = choices
        .iter()
        .find(|(word, _)| option.is_undefined() || text.as_deref() == Some(word));
    chosen.map(|&(_, choice)| choice).ok_or_else(|| {
        vm.type_error(format!(
            "The option must be one of {:?}, not {option:?}",
            choices.map(|(word, _)| word)
        ))
    })
}

/// [GetIteratorFlattenable](https://tc39.es/ecma262/#sec-getiteratorflattenable)
fn flattenable(vm: &mut Vm, value: Value, allows_strings: bool) -> JsResult<IteratorRecord> {
    if !(allows_strings && value.as_string().is_some()) {
        require_object(vm, value, "An iterator or iterable")?;
    }
    match value.get_method(vm, WellKnown::Iterator)? {
        Some(method) => IteratorRecord::from_method(vm, value, method),
        None => require_object(vm, value, "An iterator")
            .and_then(|iterator| IteratorRecord::direct(vm, iterator)),
    }
}

/// What `Iterator.from` makes of an iterator that lacks the helpers.
struct Wrapper(IteratorRecord);

trace_fields!(Wrapper { 0 });

impl Payload for Wrapper {}

fn from(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let (record, constructor) = (
        flattenable(vm, args.get(0), true)?,
        vm.intrinsic(Intrinsic::Iterator),
    );
    if ordinary_has_instance(vm, constructor.into(), record.iterator.into())? {
        return Ok(record.iterator.into());
    }
    let prototype = vm.intrinsic(Intrinsic::IteratorWrapperPrototype);
    Ok(Instance::new(vm, Some(prototype), Wrapper(record)).into())
}

fn wrapped(vm: &mut Vm, this: Value) -> JsResult<IteratorRecord> {
    let record = this
        .as_instance::<Wrapper>()
        .map(|wrapper| wrapper.data().0);
    record.ok_or_else(|| vm.type_error(format!("{this:?} was not made by Iterator.from")))
}

fn wrapper_next(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let record = wrapped(vm, args.this)?;
    vm.call(record.next, record.iterator.into(), &[])
}

fn wrapper_return(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let record = wrapped(vm, args.this)?;
    Ok(call_return(vm, record.iterator.into())?
        .unwrap_or_else(|| vm.iterator_result(Value::UNDEFINED, true)))
}
