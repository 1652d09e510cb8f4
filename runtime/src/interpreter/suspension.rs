//! Moving registers between a frame and its generator or async function.

use tiderace_frontend::tree::{Dst, Reg, Regs};

use super::registers::Registers;
use crate::Vm;
use crate::coroutine::Coroutine;
use crate::heap::{Gc, GcCell};

pub(super) fn suspend(vm: &mut Vm, registers: Registers, coroutine: Reg, saved: Regs, state: i32) {
    let coroutine = coroutine_in(registers, coroutine);
    let places = GcCell::open(coroutine.registers(), vm, coroutine);
    for register in saved.iter() {
        places[register.index()].set(registers.get(register));
    }
    coroutine.state.set(state);
}

pub(super) fn restore(registers: Registers, state: Dst, coroutine: Reg, saved: Regs) {
    let coroutine = coroutine_in(registers, coroutine);
    let places = coroutine.registers();
    for register in saved.iter() {
        registers.set(register, places[register.index()].get());
    }
    registers.set(state.0, coroutine.state.replace(Coroutine::RUNNING).into());
}

fn coroutine_in(registers: Registers, register: Reg) -> Gc<Coroutine> {
    registers
        .get(register)
        .cast()
        .expect("the tree suspends only coroutines")
}
