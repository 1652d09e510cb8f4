//! The `%Name(…)` natives with which tests control the JIT.

use tiderace_frontend::tree::RuntimeFunction;
use tiderace_runtime::function::Closure;
use tiderace_runtime::{JsResult, Value, Vm};

use super::heat::Heat;

pub(super) fn run(vm: &mut Vm, native: RuntimeFunction, arguments: &[Value]) -> JsResult<()> {
    match native {
        RuntimeFunction::OptimizeOsr => optimize_running_loop(vm),
        RuntimeFunction::DeoptimizeNow => {
            if let Some(code) = vm.running_code() {
                code.watch.fire();
            }
        }
        _ => run_on_function(vm, native, arguments)?,
    }
    Ok(())
}

/// Asks for code at the caller's next loop turn, unless the caller is compiled.
fn optimize_running_loop(vm: &mut Vm) {
    if let Some((function, _)) = vm.interpreted_profile() {
        let heat = Heat::of(vm, function);
        heat.wants_loop_code.set(true);
        heat.set_countdown(&function, 0);
    }
}

/// The natives whose argument is a function. They ignore one that is not written in JavaScript.
fn run_on_function(vm: &mut Vm, native: RuntimeFunction, arguments: &[Value]) -> JsResult<()> {
    let argument = arguments.first().copied().unwrap_or(Value::UNDEFINED);
    if !argument.is_callable() {
        return Err(vm.type_error(format!("%{native:?} takes a function")));
    }
    let Some(closure) = argument.cast::<Closure>() else {
        return Ok(());
    };

    let function = closure.data;
    let heat = Heat::of(vm, function);
    match native {
        RuntimeFunction::OptimizeFunctionOnNextCall => {
            heat.wants_code.set(function.code.get().is_none());
            heat.set_countdown(&function, 0);
        }
        RuntimeFunction::DeoptimizeFunction => heat.invalidate(&function),
        RuntimeFunction::NeverOptimizeFunction => function.is_never_optimized.set(true),
        RuntimeFunction::ClearFunctionFeedback => function.clear_feedback(vm),
        // `%PrepareFunctionForOptimization`
        _ => function.link(vm),
    }
    Ok(())
}
