//! The runtime functions: the parts of the language that have no instruction.

use tiderace_frontend::tree::RuntimeFunction;

use crate::{JsResult, Value, Vm};

pub fn call_runtime(vm: &mut Vm, function: RuntimeFunction, arguments: &[Value]) -> JsResult<Value> {
    if function.is_native() {
        return vm.tiering.clone().map_or(Ok(Value::UNDEFINED), |tiering| tiering.native(vm, function, arguments));
    }
    Err(vm.type_error(format!("{function:?} is not supported")))
}
