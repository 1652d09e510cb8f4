//! When to compile: the answers to the interpreter's reports of heat, and to the natives.

use tiderace_frontend::tree::{NodeId, RuntimeFunction};
use tiderace_runtime::function::{Closure, Entry, FunctionData};
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::tiering::{NativeCode, Tiering};
use tiderace_runtime::tuning::tiering::{
    MAX_BACKLOG, MAX_COUNTDOWN, MAX_TICK_WEIGHT, OPERATIONS_PER_TICK, TICKS_PER_EXIT,
};
use tiderace_runtime::{JsResult, Value, Vm};

use super::Jit;
use super::code::InstalledCode;
use super::heat::{Heat, HeatCell};

impl Jit {
    fn countdown(&self) -> u32 {
        self.options.threshold.saturating_sub(1).min(MAX_COUNTDOWN)
    }

    /// Counts the ticks since the function's last report, and gives their number.
    /// A tick of many `operations` takes longer on the clock.
    fn take_report(
        &self,
        vm: &mut Vm,
        function: Managed<FunctionData>,
        operations: u32,
    ) -> (HeatCell, u32) {
        let heat = Heat::of(vm, function);
        let ticks = heat.granted.get() + 1;
        heat.notice_losses(&function);
        heat.ticks.update(|before| before.saturating_add(ticks));
        self.pass_time(
            vm,
            ticks * (1 + operations / OPERATIONS_PER_TICK).min(MAX_TICK_WEIGHT),
        );
        // A wish for the next call must outlast the loop turns before it, and the other way round.
        let has_wish = heat.wants_code.get() || heat.wants_loop_code.get();
        grant(
            &function,
            &heat,
            if has_wish { 0 } else { self.countdown() },
        );
        (heat, ticks)
    }

    fn may_start(&self, function: &FunctionData, heat: &Heat) -> bool {
        self.options.auto_optimize
            && !self.queue.borrow().is_busy_for(MAX_BACKLOG)
            && !(heat.is_being_compiled.get()
                || heat.is_refused.get()
                || function.is_never_optimized.get())
    }

    /// Code that leaves for what had never run is still right, so it stays until its replacement is
    /// installed.
    pub(super) fn note_cold_exit(
        &self,
        vm: &mut Vm,
        code: Managed<NativeCode>,
        closure: Gc<Closure>,
    ) {
        let (installed, heat) = (InstalledCode::of(&code), Heat::of(vm, code.function));
        installed.cold_exits.update(|exits| exits.saturating_add(1));
        self.pass_time(vm, TICKS_PER_EXIT);
        if code.watch.holds()
            && heat.has_too_many_cold_exits(installed)
            && self.may_start(&code.function, &heat)
        {
            installed.cold_exits.set(0);
            heat.cold_losses.update(|losses| losses + 1);
            _ = self.compile(vm, closure, installed.loop_header, false);
        }
    }

    fn compile_if_hot(&self, vm: &mut Vm, closure: Gc<Closure>, heat: &Heat) {
        let is_hot = heat.ticks.get() >= heat.needed_ticks(&self.options);
        if is_hot && closure.data.code.get().is_none() && self.may_start(&closure.data, heat) {
            // A refusal is in the log.
            _ = self.compile(vm, closure, None, false);
        }
    }
}

fn grant(function: &FunctionData, heat: &Heat, countdown: u32) {
    function.countdown.set(countdown as i32);
    heat.granted.set(countdown);
}

impl Tiering for Jit {
    fn function_is_hot(&self, vm: &mut Vm, closure: Gc<Closure>) {
        let function = closure.data;
        // Most functions are never heard of again after their first call.
        if function.jit_state.get().is_undefined() {
            function.jit_state.set(self.countdown().into());
            return function.countdown.set(self.countdown() as i32);
        }
        let (heat, _) = self.take_report(vm, function, function.tree.size);
        if heat.wants_code.take() && !function.is_never_optimized.get() {
            _ = self.compile(vm, closure, None, true);
        }
        self.compile_if_hot(vm, closure, &heat);
    }

    /// Code for a loop is worth having only if one invocation runs for long. Otherwise the next
    /// will be compiled.
    fn loop_is_hot(&self, vm: &mut Vm, closure: Gc<Closure>, header: NodeId) -> Option<Entry> {
        let function = closure.data;
        let (heat, ticks) =
            self.take_report(vm, function, function.tree.end_of(header).0 - header.0);
        let (invocations, (turns, counted)) = (
            function.linked().feedback.get().invocation_count.get(),
            heat.turns.get(),
        );
        let turns = if invocations == counted || turns == 0 {
            turns.saturating_add(ticks)
        } else {
            ticks
        };
        heat.turns.set((turns, invocations));
        let entry = heat.loop_entry(header).or_else(|| {
            let is_wanted = heat.wants_loop_code.take() && !function.is_never_optimized.get();
            if is_wanted
                || (turns >= heat.needed_ticks(&self.options) && self.may_start(&function, &heat))
            {
                _ = self.compile(vm, closure, Some(header), is_wanted);
            } else if invocations > 1 && turns == ticks {
                self.compile_if_hot(vm, closure, &heat);
            }
            heat.loop_entry(header)
        })?;
        // After an exit, the next turn or the next call is to find its way back at once.
        heat.turns.set((0, invocations));
        grant(&function, &heat, 0);
        Some(entry)
    }

    fn abandon_compilations(&self) {
        self.queue.borrow_mut().clear();
    }

    fn native(&self, vm: &mut Vm, native: RuntimeFunction, arguments: &[Value]) -> JsResult<Value> {
        let function = match native {
            RuntimeFunction::OptimizeOsr => vm.interpreted_profile().map(|(function, _)| function),
            RuntimeFunction::DeoptimizeNow => {
                vm.running_code()
                    .into_iter()
                    .for_each(|code| code.watch.fire());
                None
            }
            _ => match arguments.first().filter(|argument| argument.is_callable()) {
                Some(function) => function.cast::<Closure>().map(|closure| closure.data),
                None => return Err(vm.type_error(format!("%{native:?} takes a function"))),
            },
        };
        let Some(function) = function else {
            return Ok(Value::UNDEFINED);
        };
        let heat = Heat::of(vm, function);
        match native {
            RuntimeFunction::OptimizeFunctionOnNextCall | RuntimeFunction::OptimizeOsr => {
                let wish = if native == RuntimeFunction::OptimizeOsr {
                    &heat.wants_loop_code
                } else {
                    &heat.wants_code
                };
                wish.set(native == RuntimeFunction::OptimizeOsr || function.code.get().is_none());
                grant(&function, &heat, 0);
            }
            RuntimeFunction::DeoptimizeFunction => heat.invalidate(&function),
            RuntimeFunction::NeverOptimizeFunction => function.is_never_optimized.set(true),
            RuntimeFunction::ClearFunctionFeedback => function.clear_feedback(vm),
            _ => function.link(vm),
        }
        Ok(Value::UNDEFINED)
    }
}
