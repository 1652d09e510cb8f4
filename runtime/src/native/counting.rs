//! What compiled code calls when its own counting does not suffice, and the detours of calls.
//!
//! A *detour* takes the place of a function's entry for one call. It is right for any caller, so it
//! does no harm if another call than the intended one takes it.
#![allow(unsafe_code)]

use tiderace_frontend::tree::NodeId;

use super::Trampoline;
use crate::feedback::{FeedbackVector, Purpose};
use crate::function::{Closure, Entry, FunctionData};
use crate::heap::{Gc, Managed};
use crate::interpreter::{IDLE_COUNTDOWN, interpret_with};
use crate::tiering::{NativeCode, Tier};
use crate::{Value, Vm, trampoline};

pub const COUNT_CALL: Trampoline = trampoline!(count_call);
pub const REPORT_LOOP: Trampoline = trampoline!(report_loop);
pub const REPORT_COLD_SITE: Trampoline = trampoline!(report_cold_site);
pub const REPORT_AND_CALL: Trampoline = trampoline!(report_and_call);
// SAFETY: the function has that signature.
pub(crate) const REPORTING_DETOUR: Entry = unsafe { REPORT_AND_CALL.into_entry() };
// SAFETY: as above.
const PROFILING_DETOUR: Entry = unsafe { trampoline!(call_with_profile).into_entry() };

/// Counts a call at slot `index` of `vector`, which belongs to `caller`.
extern "C" fn count_call(
    vm: &mut Vm,
    caller: Managed<FunctionData>,
    vector: Managed<FeedbackVector>,
    index: usize,
    callee: Value,
) {
    let slot = &vector.calls[index];
    if let Some(private) = slot.record_from_quick_code(vm, caller, vector, callee)
        && let Some(privacy) = &private.privacy
    {
        let function = privacy.function;
        function.next_profile.set(vm, function, Some(private));
        function.begin_detour(PROFILING_DETOUR);
    }
}

/// The countdown has run out in a loop of quick code. Gives 1 if the code is to leave, and else 0.
extern "C" fn report_loop(
    vm: &mut Vm,
    code: Managed<NativeCode>,
    callee: Gc<Closure>,
    header: usize,
) -> u64 {
    let tiering = vm.tiering.clone().expect("there is compiled code");
    let has_better_code = tiering.quick_loop_is_hot(vm, callee, NodeId(header as u32));
    (has_better_code || !code.watch.holds()).into()
}

/// The same for the count of a call that was too cold to inline. Gives 1 if the code is to leave.
extern "C" fn report_cold_site(vm: &mut Vm, code: Managed<NativeCode>, callee: Gc<Closure>) -> u64 {
    let tiering = vm.tiering.clone().expect("there is compiled code");
    tiering.cold_site_is_busy(vm, code, callee);
    (!code.watch.holds()).into()
}

/// An [`Entry`] that tells the JIT of the function, and then calls whatever code it has. Quick code
/// comes here when the countdown runs out at its start.
///
/// # Safety
/// `arguments` must point to `count` values.
unsafe extern "C" fn report_and_call(
    vm: &mut Vm,
    callee: Gc<Closure>,
    this: Value,
    new_target: Value,
    count: usize,
    arguments: *const Value,
) -> Value {
    let function = callee.data;
    function.end_detour();
    if vm.check_stack().is_err() {
        return Value::THROWN;
    }
    let tiering = vm.tiering.clone().expect("there is compiled code");
    tiering.function_is_hot(vm, callee);
    // This call has been reported, and is about to count down once more.
    function.countdown.update(|left| left + 1);
    let entry = function.entry.get();
    // SAFETY: the caller promises it.
    unsafe { vm.call_entry(entry, callee, [this, new_target], count, arguments) }
}

/// The detour of a call that is to use the function's `next_profile`.
///
/// # Safety
/// `arguments` must point to `count` values.
unsafe extern "C" fn call_with_profile(
    vm: &mut Vm,
    callee: Gc<Closure>,
    this: Value,
    new_target: Value,
    count: usize,
    arguments: *const Value,
) -> Value {
    let function = callee.data;
    function.end_detour();
    let mut entry = function.entry.get();

    if let Some(vector) = function.next_profile.take() {
        let purpose = vector.take_call();
        let installed = function.code.get();
        let is_optimized = installed.is_some_and(|code| code.tier == Tier::Optimizing);
        if is_optimized {
            function.countdown.set(IDLE_COUNTDOWN);
        }
        // A call that is due to report goes the usual way, since a native may be waiting for it.
        let is_due = function.countdown.get() <= 0;
        let quick = vm
            .tiering
            .as_ref()
            .and_then(|tiering| tiering.quick_code(function));
        match (purpose, quick) {
            (Purpose::Count, _) if is_due => {}
            (Purpose::Count, None) if is_optimized => {}
            (Purpose::Count, Some(code)) => {
                function.next_profile.set(vm, function, Some(vector));
                entry = code.entry();
            }
            (Purpose::Fill, _) | (Purpose::Count, None) => {
                function.countdown.update(|left| (left - 1).max(0));
                // SAFETY: the caller promises it.
                let arguments = unsafe { std::slice::from_raw_parts(arguments, count) };
                let result = interpret_with(vm, callee, vector, [this, new_target], arguments);
                return result.unwrap_or(Value::THROWN);
            }
        }
    }
    // SAFETY: the caller promises it, and the entry is one of this function's.
    unsafe { vm.call_entry(entry, callee, [this, new_target], count, arguments) }
}
