//! When to compile.
//!
//! A *tick* is a call or a loop turn in the interpreter. The interpreter counts a function's ticks
//! down, and reports when the countdown has run out. The JIT then adds those ticks to the
//! function's heat and to its own clock, sets the next countdown, and may start a compilation.
//!
//! With the default threshold, a function reports at every 100th tick. It is compiled at the report
//! that brings it to 1,000, and a loop is compiled when a single invocation has made 1,000 turns.

use tiderace_frontend::tree::{NodeId, RuntimeFunction};
use tiderace_runtime::function::{Closure, Entry, FunctionData};
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::tiering::Tiering;
use tiderace_runtime::tuning::tiering::{
    MAX_BACKLOG, MAX_COUNTDOWN, MAX_TICK_WEIGHT, OPERATIONS_PER_TICK,
};
use tiderace_runtime::{JsResult, Value, Vm};

use super::compile::Install;
use super::heat::Heat;
use super::{Jit, natives};

impl Tiering for Jit {
    fn function_is_hot(&self, vm: &mut Vm, closure: Gc<Closure>) {
        let function = closure.data;
        if Heat::start_counting(&function, self.countdown()) {
            return;
        }
        let heat = Heat::of(vm, function);
        self.count_ticks(vm, function, &heat, function.tree.size);

        if heat.wants_code.take() && !function.is_never_optimized.get() {
            _ = self.compile(vm, closure, None, Install::Now);
        }
        self.compile_if_hot(vm, closure, &heat);
    }

    /// Code for a loop is worth having only if one invocation runs for long. If the turns are
    /// spread over many, it is enough to compile the function for its next call.
    fn loop_is_hot(&self, vm: &mut Vm, closure: Gc<Closure>, header: NodeId) -> Option<Entry> {
        let function = closure.data;
        let heat = Heat::of(vm, function);
        let loop_size = function.tree.end_of(header).0 - header.0;
        let ticks = self.count_ticks(vm, function, &heat, loop_size);
        let invocations = function.linked().feedback.get().invocation_count.get();
        let turns = heat.add_turns(ticks, invocations);

        if heat.loop_entry(header).is_none() {
            let is_wanted = heat.wants_loop_code.take() && !function.is_never_optimized.get();
            let is_long_running = turns >= heat.needed_ticks(&self.options);
            let is_new_invocation = invocations > 1 && turns == ticks;
            if is_wanted {
                _ = self.compile(vm, closure, Some(header), Install::Now);
            } else if is_long_running && self.may_start(&function, &heat) {
                _ = self.compile(vm, closure, Some(header), Install::WhenDue);
            } else if is_new_invocation {
                self.compile_if_hot(vm, closure, &heat);
            }
        }
        let entry = heat.loop_entry(header)?;

        // If the code takes an exit, the very next tick reports, and so finds its way back.
        heat.reset_turns();
        heat.set_countdown(&function, 0);
        Some(entry)
    }

    fn abandon_compilations(&self) {
        self.queue.borrow_mut().clear();
    }

    fn native(&self, vm: &mut Vm, native: RuntimeFunction, arguments: &[Value]) -> JsResult<Value> {
        natives::run(vm, native, arguments)?;
        Ok(Value::UNDEFINED)
    }
}

impl Jit {
    /// The ticks that pass between two reports.
    fn countdown(&self) -> u32 {
        self.options.threshold.saturating_sub(1).min(MAX_COUNTDOWN)
    }

    /// Counts the ticks since the function's last report, and gives their number. `operations` is
    /// the size of what each tick ran, since a longer body moves the clock further.
    fn count_ticks(
        &self,
        vm: &mut Vm,
        function: Managed<FunctionData>,
        heat: &Heat,
        operations: u32,
    ) -> u32 {
        let ticks = heat.take_report(&function);
        let weight = (1 + operations / OPERATIONS_PER_TICK).min(MAX_TICK_WEIGHT);
        self.pass_time(vm, ticks * weight);

        // A native may be waiting for a call while loop turns come, or the other way round. Until
        // it is served, every tick reports.
        let is_wanted = heat.wants_code.get() || heat.wants_loop_code.get();
        let countdown = if is_wanted { 0 } else { self.countdown() };
        heat.set_countdown(&function, countdown);
        ticks
    }

    fn compile_if_hot(&self, vm: &mut Vm, closure: Gc<Closure>, heat: &Heat) {
        let function = closure.data;
        let is_hot = heat.ticks() >= heat.needed_ticks(&self.options);
        if is_hot && function.code.get().is_none() && self.may_start(&function, heat) {
            _ = self.compile(vm, closure, None, Install::WhenDue);
        }
    }

    /// Whether the JIT may start a compilation of `function` that nobody has asked for.
    pub(super) fn may_start(&self, function: &FunctionData, heat: &Heat) -> bool {
        self.options.auto_optimize
            && !self.queue.borrow().is_busy_for(MAX_BACKLOG)
            && !heat.is_being_compiled.get()
            && !heat.is_refused.get()
            && !function.is_never_optimized.get()
    }
}
