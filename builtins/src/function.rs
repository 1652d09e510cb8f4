//! [Function objects](https://tc39.es/ecma262/#sec-function-objects)

use tiderace_frontend::text::Text;
use tiderace_frontend::tree::{Flavor, FunctionKind};
use tiderace_runtime::function::{Args, BoundFunction, Closure, NativeFunction};
use tiderace_runtime::heap::{Gc, Values};
use tiderace_runtime::language::eval::create_dynamic_function;
use tiderace_runtime::library::{Builtin, Intrinsic, Original};
use tiderace_runtime::object::{
    Attributes, Exotic, Instance, IntegrityLevel, Object, Payload, Property, PropertyKey,
};
use tiderace_runtime::ops::ordinary_has_instance;
use tiderace_runtime::string::{Chars, JsString, Name};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use super::{Member, Spec};

const RESTRICTED: Attributes = Attributes::CONFIGURABLE.with(Attributes::ACCESSOR, true);

pub(super) static CONSTRUCTOR: Spec = Spec::constructor(
    "Function",
    1,
    |vm, args| create_dynamic_function(vm, args, Flavor::Plain),
    Intrinsic::FunctionPrototype,
    &[],
);

pub(super) static PROTOTYPE: Spec = Spec::custom(
    |vm, prototype| Instance::callable(vm, prototype, false, EmptyFunction).object(),
    &[
        Member::number("length", 0.0).with(Attributes::CONFIGURABLE),
        Member::string("name", "").with(Attributes::CONFIGURABLE),
        Member::computed("arguments", RESTRICTED, restricted_accessors),
        Member::computed("caller", RESTRICTED, restricted_accessors),
        Member::intrinsic("constructor", Intrinsic::Function),
        Member::method("apply", 2, apply).inlined_as(Builtin::FunctionApply),
        Member::method("bind", 1, bind),
        Member::method("call", 1, |vm, args| {
            vm.call(args.this, args.get(0), args.rest(1))
        })
        .inlined_as(Builtin::FunctionCall),
        Member::method("toString", 0, to_string),
        Member::method("@@hasInstance", 1, has_instance)
            .with(Attributes::NONE)
            .known_as(Original::FunctionHasInstance),
    ],
);

pub(super) static THROW_TYPE_ERROR: Spec =
    Spec::custom(create_thrower, &[]).inherits(Some(Intrinsic::FunctionPrototype));

pub(super) fn require_callable(vm: &mut Vm, value: Value) -> JsResult<Value> {
    if value.is_callable() {
        Ok(value)
    } else {
        Err(vm.not_callable(value))
    }
}

/// `Function.prototype` itself. It cannot be a [`NativeFunction`], since those are made from it.
struct EmptyFunction;

trace_fields!(EmptyFunction {});

impl Payload for EmptyFunction {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&EmptyFunction);
}

impl Exotic for EmptyFunction {
    fn intercepts(&self, _: &mut Vm, _: PropertyKey) -> bool {
        false
    }

    fn call(&self, _: &mut Vm, _: &Args<'_>) -> JsResult<Value> {
        Ok(Value::UNDEFINED)
    }
}

fn create_thrower(vm: &mut Vm, _: Option<Gc<Object>>) -> Gc<Object> {
    let thrower = NativeFunction::new(vm, "", 0, throw_type_error).object();
    thrower
        .set_integrity_level(vm, IntegrityLevel::Frozen)
        .expect("freezing an ordinary object cannot fail");
    thrower
}

/// [%ThrowTypeError%](https://tc39.es/ecma262/#sec-%throwtypeerror%). Old programs read `caller`
/// and `arguments` of sloppy functions, which other engines give such properties, so those reads do
/// not throw.
fn throw_type_error(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let is_sloppy = args.this.cast::<Closure>().is_some_and(|closure| {
        let tree = &closure.data.tree;
        (tree.kind, tree.flavor, tree.is_strict) == (FunctionKind::Ordinary, Flavor::Plain, false)
    });
    match is_sloppy && args.values.is_empty() {
        true => Ok(Value::UNDEFINED),
        false => {
            Err(vm
                .type_error("'caller', 'callee' and 'arguments' cannot be accessed on this object"))
        }
    }
}

fn restricted_accessors(vm: &mut Vm) -> Value {
    let thrower = vm.intrinsic(Intrinsic::ThrowTypeError).into();
    Property::accessor(vm, thrower, thrower, RESTRICTED).value
}

fn apply(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let function = require_callable(vm, args.this)?;
    if args.get(1).is_nullish() {
        return vm.call(function, args.get(0), &[]);
    }
    let arguments = vm.list_from_array_like(args.get(1))?;
    vm.call(function, args.get(0), &arguments)
}

fn has_instance(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    ordinary_has_instance(vm, args.this, args.get(0)).map(Value::from)
}

fn to_string(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let function = require_callable(vm, args.this)?;
    let name = match function
        .cast::<Closure>()
        .map(|closure| closure.data.tree.clone())
    {
        Some(tree) if tree.source.is_builtin => tree.display_name.clone(),
        Some(tree) if tree.source.has_lone_surrogates() => {
            let text = Text::from_units(&tree.source.units(tree.span.clone()));
            return Ok(JsString::from_chars(vm, (&text).into()).into());
        }
        Some(tree) => {
            return Ok(JsString::new(
                vm,
                &tree.source.text[tree.span.start as usize..tree.span.end as usize],
            )
            .into());
        }
        None => function
            .cast::<NativeFunction>()
            .map(|native| native.name.to_string())
            .unwrap_or_default(),
    };
    // The text must parse, which a name such as `get $&` would not let it.
    let is_plain = name
        .chars()
        .all(|it| it.is_alphanumeric() || "_$ ".contains(it))
        || name.contains("[Symbol.");
    let name = if is_plain { &name } else { "" };
    Ok(JsString::new(vm, &format!("function {name}() {{ [native code] }}")).into())
}

fn bind(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let target = require_callable(vm, args.this)?.to_object(vm)?;
    let prototype = target.get_prototype_of(vm)?;
    let arguments = if args.rest(1).is_empty() {
        vm.empty_values()
    } else {
        Values::from_slice(vm, args.rest(1))
    };
    let slots = BoundFunction {
        target: args.this,
        this: args.get(0),
        arguments,
    };
    let bound = Instance::callable(vm, prototype, target.is_constructor(), slots).object();
    let (length, name) = length_and_name(vm, target)?;
    let length = (length - arguments.capacity() as f64).max(0.0);
    let name = vm.intern(Chars::Latin1(b"bound ")).concat(vm, name)?;
    bound.add_property(vm, Name::length, length.into(), Attributes::CONFIGURABLE);
    bound.add_property(vm, Name::name, name.into(), Attributes::CONFIGURABLE);
    Ok(bound.into())
}

fn length_and_name(vm: &mut Vm, function: Gc<Object>) -> JsResult<(f64, Gc<JsString>)> {
    // Reading them as properties would make the closure's properties, and a prototype object with
    // them.
    if let Some(closure) = function
        .cast::<Closure>()
        .filter(|_| function.shape(vm).is_lazy_function())
    {
        let tree = &closure.data.tree;
        return Ok((tree.length.into(), vm.intern((&tree.name).into())));
    }
    let has_length = function.get_own_property(vm, Name::length)?.is_some();
    let length = if has_length {
        function.get(vm, Name::length)?
    } else {
        Value::UNDEFINED
    };
    let length = if length.is_number() {
        length.to_integer_or_infinity(vm)?
    } else {
        0.0
    };
    Ok((
        length,
        function
            .get(vm, Name::name)?
            .as_string()
            .unwrap_or_else(|| vm.string(Name::empty)),
    ))
}
