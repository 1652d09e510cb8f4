//! [Bound function exotic objects](https://tc39.es/ecma262/#sec-bound-function-exotic-objects)

use smallvec::SmallVec;

use super::Args;
use crate::heap::{Gc, Values, trace_fields};
use crate::object::{Exotic, Instance, Object, Payload, PropertyKey, proxy};
use crate::{JsResult, Value, Vm};

/// The fields never change.
#[derive(Clone, Copy)]
pub struct BoundFunction {
    pub target: Value,
    pub this: Value,
    pub arguments: Gc<Values>,
}

trace_fields!(BoundFunction {
    target,
    this,
    arguments
});

impl Payload for BoundFunction {
    const EXOTIC: Option<&'static dyn Exotic> = Some(&BoundExotic);
}

struct BoundExotic;

impl Exotic for BoundExotic {
    fn intercepts(&self, _: &mut Vm, _: PropertyKey) -> bool {
        false
    }

    fn call(&self, vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
        let bound = *args
            .callee
            .cast::<Instance<BoundFunction>>()
            .expect("only bound functions get here")
            .data();
        let invoke = |vm: &mut Vm, values: &[Value]| match args.new_target.as_object() {
            None => vm.call(bound.target, bound.this, values),
            Some(new_target) if new_target == args.callee => {
                Ok(vm.construct(bound.target, values, bound.target)?.into())
            }
            Some(_) => Ok(vm.construct(bound.target, values, args.new_target)?.into()),
        };
        if bound.arguments.capacity() == 0 {
            return invoke(vm, args.values);
        }
        let _share = vm.count_arguments((bound.arguments.capacity() + args.values.len()) as u64)?;
        // Untraced: the caller keeps the callee and its own arguments alive.
        let mut values: SmallVec<[Value; 8]> = bound
            .arguments
            .cells()
            .iter()
            .map(|cell| cell.get())
            .collect();
        values.extend_from_slice(args.values);
        invoke(vm, &values)
    }
}

pub(crate) fn bound_target(function: Value) -> Option<Value> {
    function
        .as_instance::<BoundFunction>()
        .map(|bound| bound.data().target)
}

/// [GetFunctionRealm](https://tc39.es/ecma262/#sec-getfunctionrealm). With one realm, all that it
/// can do is to fail.
pub(crate) fn require_realm(vm: &mut Vm, mut function: Gc<Object>) -> JsResult<()> {
    loop {
        let target =
            proxy::innermost_target(function).ok_or_else(|| proxy::revoked(vm, "construct"))?;
        let Some(next) = bound_target(target.into()).and_then(Value::as_object) else {
            return Ok(());
        };
        function = next;
    }
}
