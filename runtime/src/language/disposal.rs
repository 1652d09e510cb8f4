//! What `using` and `await using` need besides ordinary operations.

use crate::{JsResult, Value, Vm};

pub fn method_of(vm: &mut Vm, resource: Value, is_async: bool) -> JsResult<Value> {
    if resource.is_nullish() {
        Ok(Value::NULL)
    } else {
        (vm.library.get_dispose_method)(vm, resource, is_async)
    }
}

pub fn suppress(vm: &mut Vm, error: Value, earlier: Value) -> Value {
    if earlier.is_hole() {
        error
    } else {
        (vm.library.suppress_error)(vm, error, earlier)
    }
}
