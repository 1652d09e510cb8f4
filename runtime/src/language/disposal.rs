//! What `using` and `await using` need besides ordinary operations.

use crate::builtins::disposable::dispose_method;
use crate::builtins::error::suppressed_error;
use crate::{JsResult, Value, Vm};

pub fn method_of(vm: &mut Vm, resource: Value, is_async: bool) -> JsResult<Value> {
    if resource.is_nullish() {
        Ok(Value::NULL)
    } else {
        dispose_method(vm, resource, is_async)
    }
}

pub fn suppress(vm: &mut Vm, error: Value, earlier: Value) -> Value {
    if earlier.is_hole() {
        error
    } else {
        suppressed_error(vm, error, earlier)
    }
}
