//! What compiled code calls. Each function leads to the definition that the interpreter uses too.
#![allow(unsafe_code)]

mod helpers;
mod slow_path;

pub use helpers::{Helper, HelperEffects};
pub use slow_path::{SlowCall, SlowPath, run_slow_path};

use crate::function::Closure;
use crate::heap::Gc;
use crate::{Limit, Value, Vm};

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

/// `function` is the address of a `fn(f64) -> f64`.
///
/// # Safety
/// It must be.
pub unsafe extern "C" fn apply_to_number(function: *const (), number: f64) -> f64 {
    // SAFETY: the caller promises it.
    unsafe { std::mem::transmute::<*const (), fn(f64) -> f64>(function)(number) }
}

pub extern "C" fn remainder(dividend: f64, divisor: f64) -> f64 {
    crate::ops::remainder(dividend, divisor)
}

pub extern "C" fn power(base: f64, exponent: f64) -> f64 {
    crate::ops::power(base, exponent)
}

/// Some bytes of a cell, from the low end of `bits`.
pub struct CellPart {
    pub offset: usize,
    pub size: usize,
    pub bits: u64,
}

/// Makes a cell whose allocation compiled code left out.
///
/// # Safety
/// The parts, with zeroes between them, must be a well-formed small cell of `size` bytes.
pub unsafe fn rebuild_cell(vm: &mut Vm, size: usize, parts: &[CellPart]) -> Value {
    let address = vm.allocate_raw(size);
    for part in parts {
        // SAFETY: the caller promises that the part lies within the cell.
        unsafe {
            ((address + part.offset) as *mut u8)
                .copy_from(part.bits.to_le_bytes().as_ptr(), part.size)
        };
    }
    // SAFETY: it is a cell now.
    unsafe { Value::from_bits(address as u64) }
}
