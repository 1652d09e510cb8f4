//! What compiled code calls. Each function leads to the definition that the interpreter uses too.

mod counting;
mod helpers;
mod rebuild;
mod slow_path;

pub use counting::{count_call, report_and_call, report_cold_site, report_loop};
pub use helpers::{Helper, HelperEffects, apply_to_number};
pub use rebuild::{CellPart, rebuild_cell};
pub use slow_path::{SlowCall, SlowPath, run_slow_path};

use crate::function::Closure;
use crate::heap::Gc;
use crate::{Limit, Vm};

/// Throws for a function that found, on entry or in a loop, that it must not go on.
pub extern "C" fn refuse_to_run(vm: &mut Vm, is_out_of_stack: bool) {
    if vm.poll().is_ok() {
        if is_out_of_stack {
            vm.stack_overflow()
        } else {
            vm.terminate(Limit::Interrupted)
        };
    }
}

pub extern "C" fn refuse_class_call(vm: &mut Vm, class: Gc<Closure>) {
    vm.class_called_without_new(class);
}

pub extern "C" fn remainder(dividend: f64, divisor: f64) -> f64 {
    crate::ops::remainder(dividend, divisor)
}

pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    crate::ops::power(base, exponent)
}
