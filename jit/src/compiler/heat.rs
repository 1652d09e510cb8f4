//! What the JIT knows of one function: how much it has run, and how its earlier code has fared.
//!
//! A *loss* is a compilation that was thrown away because a guard or an assumption failed. After
//! each, the function must get hot again, and after many it is compiled without speculation. A
//! *cold loss* is code that was replaced because it kept leaving for paths that had never run.

use std::cell::Cell;

use tiderace_frontend::tree::NodeId;
use tiderace_graph::Speculation;
use tiderace_runtime::function::{Entry, FunctionData};
use tiderace_runtime::heap::{GcRefCell, Managed};
use tiderace_runtime::tiering::{NativeCode, ValidCode};
use tiderace_runtime::tuning::speculation::{
    FIRST_COLD_EXIT_LIMIT, MAX_COLD_LOSSES, MAX_LOSSES, OPERATIONS_PER_COLD_EXIT,
};
use tiderace_runtime::tuning::tiering::{MAX_WAIT_DOUBLINGS, WAIT_DIVISOR_AFTER_LOSS};
use tiderace_runtime::{Vm, trace_fields};

use super::code::InstalledCode;
use super::options::JitOptions;

#[derive(Default)]
pub(super) struct Heat {
    /// The countdown that the function was last given.
    last_countdown: Cell<u32>,
    /// Calls and loop turns since the last loss.
    ticks: Cell<u32>,
    /// The loop turns of the latest invocation.
    turns: Cell<u32>,
    /// The function's invocation count when those turns were last counted.
    invocation_of_turns: Cell<u32>,
    /// The function had code when the JIT last looked.
    pub has_code: Cell<bool>,
    pub is_being_compiled: Cell<bool>,
    pub is_refused: Cell<bool>,
    /// A native has asked for code at the next call.
    pub wants_code: Cell<bool>,
    /// A native has asked for code at the next loop turn.
    pub wants_loop_code: Cell<bool>,
    losses: Cell<u32>,
    cold_losses: Cell<u32>,
    loops: GcRefCell<Vec<LoopCode>>,
}

trace_fields! {
    Heat { loops }
    no_cells {
        last_countdown, ticks, turns, invocation_of_turns, has_code, is_being_compiled, is_refused,
        wants_code, wants_loop_code, losses, cold_losses
    }
}

struct LoopCode {
    header: NodeId,
    /// The entry stays after the code has become invalid, until the loss is noticed.
    code: ValidCode,
}

trace_fields!(LoopCode { code } no_cells { header });

/// The heat in its cell.
#[derive(Clone, Copy)]
pub(super) struct HeatCell(Managed<Heat>);

impl std::ops::Deref for HeatCell {
    type Target = Heat;

    fn deref(&self) -> &Heat {
        &self.0
    }
}

impl HeatCell {
    pub fn add_loop_code(self, vm: &mut Vm, header: NodeId, code: Managed<NativeCode>) {
        let code = ValidCode::new(code);
        let mut loops = self.loops.borrow_mut(vm, self.0);
        loops.retain(|entry| entry.header != header);
        loops.push(LoopCode { header, code });
    }
}

/// A function's `jit_state` is at first `undefined`, then its first countdown as an int32, and at
/// last its heat. Most functions never report a second time, and so need no cell.
impl Heat {
    /// Gives `function` its first countdown. False if it has had one.
    pub fn start_counting(function: &FunctionData, countdown: u32) -> bool {
        let is_first = function.jit_state.get().is_undefined();
        if is_first {
            function.jit_state.set_immediate(countdown.into());
            function.countdown.set(countdown as i32);
        }
        is_first
    }

    pub fn of(vm: &mut Vm, function: Managed<FunctionData>) -> HeatCell {
        let state = function.jit_state.get();
        if let Some(heat) = state.cast() {
            return HeatCell(heat);
        }
        let heat = vm.manage(Heat::default());
        heat.last_countdown.set(state.as_int().unwrap_or(0) as u32);
        function.jit_state.set(vm, function, heat.into());
        HeatCell(heat)
    }
}

impl Heat {
    /// Lets `countdown` ticks of `function` pass. The one after them reports.
    pub fn set_countdown(&self, function: &FunctionData, countdown: u32) {
        function.countdown.set(countdown as i32);
        self.last_countdown.set(countdown);
    }

    /// Adds the ticks that a report stands for, and gives their number.
    pub fn take_report(&self, function: &FunctionData) -> u32 {
        let reported = self.last_countdown.get() + 1;
        self.notice_losses(function);
        self.ticks.update(|ticks| ticks.saturating_add(reported));
        reported
    }

    pub fn ticks(&self) -> u32 {
        self.ticks.get()
    }

    /// Adds loop turns, and gives those of the running invocation. If the function has been called
    /// since the last report, the count starts again.
    pub fn add_turns(&self, turns: u32, invocation_count: u32) -> u32 {
        if self.invocation_of_turns.replace(invocation_count) != invocation_count {
            self.reset_turns();
        }
        self.turns.update(|before| before.saturating_add(turns));
        self.turns.get()
    }

    pub fn reset_turns(&self) {
        self.turns.set(0);
    }

    /// A watch invalidates code without telling the JIT, which finds out here.
    fn notice_losses(&self, function: &FunctionData) {
        let loop_count = self.loops.borrow().len();
        self.loops.retain(|entry| entry.code.get().is_some());
        let has_lost_loop = self.loops.borrow().len() < loop_count;

        let has_code = function.code.get().is_some();
        let had_code = self.has_code.replace(has_code);
        if has_lost_loop || (had_code && !has_code) {
            self.note_loss();
        }
    }

    pub fn note_loss(&self) {
        self.losses.update(|losses| losses.saturating_add(1));
        self.ticks.set(0);
        self.reset_turns();
    }

    pub fn note_cold_loss(&self) {
        self.cold_losses.update(|losses| losses + 1);
    }

    /// The ticks after which the function is hot. The first wait after a loss is short, and every
    /// second loss doubles it.
    pub fn needed_ticks(&self, options: &JitOptions) -> u32 {
        let losses = self.losses.get();
        if losses == 0 {
            return options.threshold;
        }
        if options.is_eager() {
            return 1;
        }
        let first_wait = options.threshold.div_ceil(WAIT_DIVISOR_AFTER_LOSS);
        let doublings = (losses / 2).min(MAX_WAIT_DOUBLINGS);
        first_wait.saturating_mul(1 << doublings)
    }

    /// How much the next compilation may assume.
    pub fn speculation(&self, options: &JitOptions) -> Speculation {
        if self.losses.get() >= MAX_LOSSES {
            Speculation::None
        } else if options.is_eager() || self.cold_losses.get() >= MAX_COLD_LOSSES {
            Speculation::OnWhatRan
        } else {
            Speculation::Full
        }
    }

    /// Whether the exits to paths that had never run have cost about as much as compiling again
    /// would. The limit doubles with each cold loss.
    pub fn has_too_many_cold_exits(&self, code: &InstalledCode) -> bool {
        let operations = code.tables.places.len();
        let first_limit = FIRST_COLD_EXIT_LIMIT + (operations / OPERATIONS_PER_COLD_EXIT) as u32;
        let doublings = self.cold_losses.get().min(MAX_COLD_LOSSES);
        code.cold_exits.get() >= first_limit << doublings
    }

    /// The valid code that is entered at the loop `header`.
    pub fn loop_entry(&self, header: NodeId) -> Option<Entry> {
        let loops = self.loops.borrow();
        let entry = loops.iter().find(|entry| entry.header == header)?;
        let code = entry.code.get()?;
        Some(InstalledCode::of(&code).memory.entry())
    }

    /// Throws away all the code of `function`, that of its loops too.
    pub fn invalidate(&self, function: &FunctionData) {
        if let Some(code) = function.code.get() {
            code.watch.fire();
        }
        for code in self
            .loops
            .borrow()
            .iter()
            .filter_map(|entry| entry.code.get())
        {
            code.watch.fire();
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_threshold(threshold: u32) -> JitOptions {
        JitOptions {
            threshold,
            ..JitOptions::default()
        }
    }

    fn after_losses(count: u32) -> Heat {
        let heat = Heat::default();
        for _ in 0..count {
            heat.note_loss();
        }
        heat
    }

    #[test]
    fn the_wait_after_a_loss_is_short_and_then_grows_to_a_limit() {
        let options = with_threshold(1000);
        let waits = [0, 1, 2, 3, 4, 16, 29].map(|n| after_losses(n).needed_ticks(&options));
        assert_eq!(waits, [1000, 250, 500, 500, 1000, 64_000, 64_000]);
        assert_eq!(after_losses(9).needed_ticks(&with_threshold(1)), 1);
    }

    #[test]
    fn losses_end_speculation() {
        let options = with_threshold(1000);
        let heat = after_losses(MAX_LOSSES - 1);
        assert!(matches!(heat.speculation(&options), Speculation::Full));
        for _ in 0..MAX_COLD_LOSSES {
            heat.note_cold_loss();
        }
        assert!(matches!(heat.speculation(&options), Speculation::OnWhatRan));
        heat.note_loss();
        assert!(matches!(heat.speculation(&options), Speculation::None));
    }

    #[test]
    fn turns_add_up_within_one_invocation_only() {
        let heat = Heat::default();
        assert_eq!(heat.add_turns(100, 1), 100);
        assert_eq!(heat.add_turns(100, 1), 200);
        assert_eq!(heat.add_turns(100, 2), 100);
        heat.note_loss();
        assert_eq!(heat.add_turns(7, 2), 7);
    }
}
