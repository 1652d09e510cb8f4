//! [Proxy objects](https://tc39.es/ecma262/#sec-proxy-objects): making and revoking them, and
//! finding their traps.

mod keys;
mod traps;

use smallvec::SmallVec;

use super::object::require_object;
use super::{Intrinsic, Member, Spec};
use crate::function::{Args, NativeFunction};
use crate::heap::Gc;
use crate::object::{Attributes, Exotic, Instance, Object, Payload};
use crate::string::Name;
use crate::{JsResult, Throw, Value, Vm, trace_fields};

pub(super) static CONSTRUCTOR: Spec = Spec::custom(
    create_constructor,
    &[Member::method("revocable", 2, revocable)],
)
.inherits(Some(Intrinsic::FunctionPrototype));

/// The target and the handler, until the proxy is revoked.
struct Proxy(Option<(Gc<Object>, Gc<Object>)>);

trace_fields!(Proxy { 0 });

impl Payload for Proxy {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&traps::ProxyExotic);
}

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
        create(vm, args)
    }
}

/// [ProxyCreate](https://tc39.es/ecma262/#sec-proxycreate)
fn create(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let target = require_object(vm, args.get(0), "The target of a proxy")?;
    let proxy = Proxy(Some((
        target,
        require_object(vm, args.get(1), "The handler of a proxy")?,
    )));
    Ok(match args.get(0).is_callable() {
        true => Instance::callable(vm, None, target.is_constructor(), proxy).into(),
        false => Instance::new(vm, None, proxy).into(),
    })
}

fn revocable(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let proxy = create(vm, args)?;
    let (revoker, result) = (
        NativeFunction::closure(vm, "", 0, revoke, &[proxy]),
        Object::new(vm),
    );
    result.add_property(vm, "proxy", proxy, Attributes::ALL);
    result.add_property(vm, "revoke", revoker.into(), Attributes::ALL);
    Ok(result.into())
}

fn revoke(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    if let Some(proxy) = args.captured(vm).get(0).as_instance::<Proxy>() {
        proxy.data_mut(vm).0 = None;
    }
    Ok(Value::UNDEFINED)
}

/// The first object behind `object` that is no proxy, unless one on the way has been revoked.
#[inline]
pub(super) fn innermost_target(mut object: Gc<Object>) -> Option<Gc<Object>> {
    while let Some(proxy) = object.cast::<Instance<Proxy>>() {
        object = proxy.data().0?.0;
    }
    Some(object)
}

pub(super) fn revoked(vm: &mut Vm, operation: &str) -> Throw {
    vm.type_error(format!(
        "Cannot perform '{operation}' on a proxy that has been revoked"
    ))
}

/// One operation on a proxy.
struct Trap {
    name: Name,
    target: Gc<Object>,
    handler: Gc<Object>,
    /// Without one, the operation goes to the target.
    function: Option<Value>,
}

impl Trap {
    fn find(vm: &mut Vm, proxy: Gc<Object>, trap_name: Name) -> JsResult<Trap> {
        vm.check_stack()?;
        vm.poll()?;
        let Some((target, handler)) = proxy
            .cast::<Instance<Proxy>>()
            .and_then(|proxy| proxy.data().0)
        else {
            let operation = vm.string(trap_name).to_string();
            return Err(revoked(vm, &operation));
        };
        Ok(Trap {
            name: trap_name,
            target,
            handler,
            function: Value::from(handler).get_method(vm, trap_name)?,
        })
    }

    /// Calls the trap, if there is one, with the target and then what `arguments` makes.
    fn call<const N: usize>(
        &self,
        vm: &mut Vm,
        arguments: impl FnOnce(&mut Vm) -> [Value; N],
    ) -> JsResult<Option<Value>> {
        let Some(function) = self.function else {
            return Ok(None);
        };
        let values: SmallVec<[Value; 4]> = std::iter::once(self.target.into())
            .chain(arguments(vm))
            .collect();
        vm.call(function, self.handler.into(), &values).map(Some)
    }

    /// Throws unless an invariant `holds`. `breach` goes on from "The proxy's trap".
    fn ensure(&self, vm: &mut Vm, holds: bool, breach: impl std::fmt::Display) -> JsResult<()> {
        if holds {
            return Ok(());
        }
        let trap_name = vm.string(self.name);
        Err(vm.type_error(format!("The proxy's '{trap_name}' trap {breach}")))
    }
}
