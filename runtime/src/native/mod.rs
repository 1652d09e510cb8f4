//! What compiled code calls. Each function leads to the definition that the interpreter uses too,
//! and is reached only through its [`Trampoline`].
#![allow(unsafe_code)]

mod counting;
mod helpers;
mod rebuild;
mod slow_path;
mod trampoline;

pub(crate) use counting::REPORTING_DETOUR;
pub use counting::{COUNT_CALL, REPORT_AND_CALL, REPORT_COLD_SITE, REPORT_LOOP};
pub use helpers::{APPLY_TO_NUMBER, Helper, HelperEffects};
pub use rebuild::{CellPart, rebuild_cell};
pub use slow_path::{RUN_SLOW_PATH, SlowCall, SlowPath};
pub use trampoline::Trampoline;

use crate::function::Closure;
use crate::heap::Gc;
use crate::{Limit, Vm, trampoline};

pub const REFUSE_TO_RUN: Trampoline = trampoline!(refuse_to_run);
pub const REFUSE_CLASS_CALL: Trampoline = trampoline!(refuse_class_call);
pub const REMAINDER: Trampoline = trampoline!(remainder);
pub const POWER: Trampoline = trampoline!(power);

/// Throws for a function that found, on entry or in a loop, that it must not go on.
extern "C" fn refuse_to_run(vm: &mut Vm, is_out_of_stack: bool) {
    if vm.poll().is_ok() {
        if is_out_of_stack {
            vm.stack_overflow()
        } else {
            vm.terminate(Limit::Interrupted)
        };
    }
}

extern "C" fn refuse_class_call(vm: &mut Vm, class: Gc<Closure>) {
    vm.class_called_without_new(class);
}

extern "C" fn remainder(_: &mut Vm, dividend: f64, divisor: f64) -> f64 {
    crate::ops::remainder(dividend, divisor)
}

extern "C" fn power(_: &mut Vm, base: f64, exponent: f64) -> f64 {
    crate::ops::power(base, exponent)
}
