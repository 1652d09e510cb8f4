//! [Proxy objects](https://tc39.es/ecma262/#sec-proxy-objects): making and revoking them, and
//! finding their traps.

mod keys;
mod traps;

use crate::heap::{Gc, trace_fields};
use crate::object::{Exotic, Instance, Object, Payload};
use crate::ops::require_object;
use crate::string::Name;
use crate::{JsResult, Throw, Value, Vm};

/// The target and the handler, until the proxy is revoked.
struct Proxy(Option<(Gc<Object>, Gc<Object>)>);

trace_fields!(Proxy { 0 });

impl Payload for Proxy {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&traps::ProxyExotic);
}

/// [ProxyCreate](https://tc39.es/ecma262/#sec-proxycreate)
pub fn create(vm: &mut Vm, target: Value, handler: Value) -> JsResult<Value> {
    let is_callable = target.is_callable();
    let target = require_object(vm, target, "The target of a proxy")?;
    let handler = require_object(vm, handler, "The handler of a proxy")?;
    let proxy = Proxy(Some((target, handler)));
    if is_callable {
        Ok(Instance::callable(vm, None, target.is_constructor(), proxy).into())
    } else {
        Ok(Instance::new(vm, None, proxy).into())
    }
}

pub fn revoke(vm: &mut Vm, proxy: Value) {
    if let Some(proxy) = proxy.as_instance::<Proxy>() {
        proxy.data_mut(vm).0 = None;
    }
}

/// The first object behind `object` that is no proxy, unless one on the way has been revoked.
#[inline]
pub fn innermost_target(mut object: Gc<Object>) -> Option<Gc<Object>> {
    while let Some(proxy) = object.cast::<Instance<Proxy>>() {
        object = proxy.data().0?.0;
    }
    Some(object)
}

pub fn revoked(vm: &mut Vm, operation: &str) -> Throw {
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
    #[inline(always)]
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
    #[inline(always)]
    fn call<const N: usize>(
        &self,
        vm: &mut Vm,
        arguments: impl FnOnce(&mut Vm) -> [Value; N],
    ) -> JsResult<Option<Value>> {
        let Some(function) = self.function else {
            return Ok(None);
        };
        const { assert!(N < 4) };
        let mut values = [self.target.into(); 4];
        values[1..][..N].copy_from_slice(&arguments(vm));
        vm.call(function, self.handler.into(), &values[..=N])
            .map(Some)
    }

    /// Throws unless an invariant `holds`. `breach` goes on from "The proxy's trap".
    #[inline(always)]
    fn ensure(&self, vm: &mut Vm, holds: bool, breach: impl std::fmt::Display) -> JsResult<()> {
        if holds {
            return Ok(());
        }
        let trap_name = vm.string(self.name);
        Err(vm.type_error(format!("The proxy's '{trap_name}' trap {breach}")))
    }
}
