//! [Boolean objects](https://tc39.es/ecma262/#sec-boolean-objects)

use tiderace_runtime::function::Args;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{unwrap_primitive, wrap_primitive};
use tiderace_runtime::{JsResult, Value, Vm};

use super::{Member, Spec};

pub(super) static CONSTRUCTOR: Spec =
    Spec::constructor("Boolean", 1, construct, Intrinsic::BooleanPrototype, &[]);

pub(super) static PROTOTYPE: Spec = Spec::custom(
    |vm, prototype| wrap_primitive(vm, Value::FALSE, prototype),
    &[
        Member::intrinsic("constructor", Intrinsic::Boolean),
        Member::method("toString", 0, |vm, args| {
            value_of(vm, args)?.to_js_string(vm).map(Value::from)
        }),
        Member::method("valueOf", 0, value_of),
    ],
);

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let boolean = args.get(0).is_truthy().into();
    if args.new_target.is_undefined() {
        return Ok(boolean);
    }
    let prototype = args.new_prototype(vm, Intrinsic::BooleanPrototype)?;
    Ok(wrap_primitive(vm, boolean, Some(prototype)).into())
}

fn value_of(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let boolean = unwrap_primitive(args.this).as_bool();
    boolean
        .map(Value::from)
        .ok_or_else(|| vm.type_error(format!("{:?} is not a Boolean", args.this)))
}
