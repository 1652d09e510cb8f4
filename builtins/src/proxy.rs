//! [The Proxy constructor](https://tc39.es/ecma262/#sec-proxy-constructor). The traps are in the
//! runtime.

use tiderace_runtime::function::{Args, NativeFunction};
use tiderace_runtime::heap::Gc;
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Attributes, Object, proxy};
use tiderace_runtime::{JsResult, Value, Vm};

use super::{Member, Spec};

pub(super) static CONSTRUCTOR: Spec = Spec::custom(
    create_constructor,
    &[Member::method("revocable", 2, revocable)],
)
.inherits(Some(Intrinsic::FunctionPrototype));

/// It alone among the constructors has no `prototype`.
fn create_constructor(vm: &mut Vm, _: Option<Gc<Object>>) -> Gc<Object> {
    let constructor = NativeFunction::new(vm, "Proxy", 2, construct).object();
    constructor.header.set_flag(Object::CONSTRUCTOR, true);
    constructor
}

fn construct(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if args.new_target.is_undefined() {
        Err(vm.type_error("Constructor Proxy requires 'new'"))
    } else {
        proxy::create(vm, args.get(0), args.get(1))
    }
}

fn revocable(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let proxy = proxy::create(vm, args.get(0), args.get(1))?;
    let (revoker, result) = (
        NativeFunction::closure(vm, "", 0, revoke, &[proxy]),
        Object::new(vm),
    );
    result.add_property(vm, "proxy", proxy, Attributes::ALL);
    result.add_property(vm, "revoke", revoker.into(), Attributes::ALL);
    Ok(result.into())
}

fn revoke(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    proxy::revoke(vm, args.captured(vm).get(0));
    Ok(Value::UNDEFINED)
}
