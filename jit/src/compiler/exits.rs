//! What an exit changes, so that the next compilation does not take it again.
//!
//! | exit | consequence |
//! |---|---|
//! | a failed guard | the code is thrown away, and the operation's failures are counted |
//! | a path that had never run | the code stays, and is replaced after many such exits |
//! | invalidated code | none: its watch has already fired |
//! | the stress mode | none: the countdown starts again |
//!
//! After a failed guard the interpreter does the operation again, and that widens its feedback. The
//! count of failures covers what feedback cannot tell.

use tiderace_graph::ir::{ExitReason, Place, Tables};
use tiderace_lowering::exit::Exit;
use tiderace_runtime::Vm;
use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::{Gc, Managed};
use tiderace_runtime::tiering::NativeCode;
use tiderace_runtime::tuning::tiering::TICKS_PER_EXIT;

use super::Jit;
use super::code::InstalledCode;
use super::compile::Install;
use super::heat::Heat;
use super::trace::place_name;

impl Jit {
    /// `code` has taken `exit` in a call of `callee`.
    pub(super) fn note_exit(
        &self,
        vm: &mut Vm,
        code: Managed<NativeCode>,
        callee: Gc<Closure>,
        exit: Exit,
    ) {
        let installed = InstalledCode::of(&code);
        let place = installed.tables[exit.origin];
        let frame = &installed.tables[place.frame];
        let function = frame.function();

        // A call in a `try` has one exit for a throw and for invalidation.
        let mut reason = exit.reason;
        if reason == ExitReason::FirstCatch && !code.watch.holds() {
            reason = ExitReason::Invalidated;
        }
        match reason {
            ExitReason::Invalidated => {}
            ExitReason::Stress => {
                let interval = self.options.stress_deopt.unwrap_or(0);
                self.stress_countdown.set(interval);
            }
            ExitReason::NeverRan | ExitReason::FirstCatch => {
                self.note_cold_exit(vm, code, callee);
                reopen_feedback(&installed.tables, place);
            }
            _failed_guard => {
                function.failures.note(
                    &frame.feedback(),
                    place.operation,
                    installed.number,
                    self.started.get(),
                );
                code.watch.fire();
                reopen_feedback(&installed.tables, place);
            }
        }

        let root = &code.function.tree;
        self.stats.borrow_mut().deopts += 1;
        self.trace(vm, || {
            let name = &root.display_name;
            let place = place_name(&function.tree, Some(place.operation));
            format!("deoptimized {name} in {place}: {}", reason.name())
        });
        let mut log = self.log.borrow_mut();
        log.add_deoptimization(root, &function.tree, place.operation, reason);
    }

    /// Code that leaves for a path that had never run is still right, so it stays until its
    /// replacement is installed.
    fn note_cold_exit(&self, vm: &mut Vm, code: Managed<NativeCode>, callee: Gc<Closure>) {
        let installed = InstalledCode::of(&code);
        let heat = Heat::of(vm, code.function);
        installed.cold_exits.update(|exits| exits.saturating_add(1));
        self.pass_time(vm, TICKS_PER_EXIT);

        if code.watch.holds()
            && heat.has_too_many_cold_exits(installed)
            && self.may_start(&code.function, &heat)
        {
            installed.cold_exits.set(0);
            heat.note_cold_loss();
            _ = self.compile(vm, callee, installed.loop_header, Install::WhenDue);
        }
    }
}

/// Has the interpreter fill the private vectors again, in the frame of `place` and in each frame
/// that it was inlined into. The exit shows that they had not seen everything.
fn reopen_feedback(tables: &Tables, mut place: Place) {
    loop {
        let frame = &tables[place.frame];
        frame.feedback().reopen();
        let Some(call) = frame.caller else {
            return;
        };
        place = tables[call];
    }
}
