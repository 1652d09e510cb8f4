//! On-stack replacement: handing a frame to compiled code at the header of a hot loop.
#![allow(unsafe_code)]

use tiderace_frontend::tree::{NodeId, Reg};

use super::frames::IDLE_COUNTDOWN;
use super::registers::Registers;
use crate::tiering::Tier;
use crate::{JsResult, Throw, Value, Vm};

/// Runs the rest of the frame in compiled code, if the JIT has any for this loop.
#[cold]
pub(super) fn enter_loop(
    vm: &mut Vm,
    registers: Registers,
    header: NodeId,
) -> JsResult<Option<Value>> {
    let (function, feedback) = (registers.frame().function, registers.frame().feedback);
    let Some(tiering) = vm.tiering.clone() else {
        function.countdown.set(IDLE_COUNTDOWN);
        return Ok(None);
    };
    // A frame that fills a private vector is left to it, unless this one invocation has kept the
    // countdown running.
    let invocation = feedback.invocation_count.get();
    if feedback.privacy.is_some() && feedback.last_hot_invocation.replace(invocation) != invocation
    {
        function.countdown.set(IDLE_COUNTDOWN / 10);
        return Ok(None);
    }
    let closure = registers
        .get(Reg::CALLEE)
        .cast()
        .expect("the callee is never overwritten");
    let Some(code) = tiering.loop_is_hot(vm, closure, header) else {
        return Ok(None);
    };
    let entry = code.entry();
    if code.tier == Tier::Quick && feedback.privacy.is_some() {
        function.next_profile.set(vm, function, Some(feedback));
    }
    registers.frame().is_replaced = true;
    registers.frame().feedback = function.linked().feedback.get();
    let receivers = [Value::UNDEFINED; 2];
    let count = function.frame_size.get();
    // SAFETY: the code was compiled for this loop, and takes the registers as its arguments.
    let result = unsafe { vm.call_entry(entry, closure, receivers, count, registers.0) };
    // An exception that compiled code lets out has been past this frame's handlers already.
    registers.frame().is_replaced = result == Value::THROWN;
    if result == Value::RESUME_THROWING {
        Err(Throw(()))
    } else {
        result.into_result().map(Some)
    }
}
