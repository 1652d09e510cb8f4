//! The border between the host and the runtime: entering, with the limits armed, and calling back
//! out.

use std::any::Any;
use std::mem;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Arc;
use std::time::Duration;

use tiderace_runtime::{Interrupt, JsResult, Limit, Value as Raw, Vm, trace_fields};

use super::limits::Watchdog;
use crate::error::panic_message;
use crate::values::Budget;
use crate::{Context, Error, ErrorKind, Result};

/// What the API keeps in each engine.
#[derive(Default)]
pub(crate) struct Host {
    pub(crate) timeout: Option<Duration>,
    /// That of the conversion in progress.
    pub(crate) budget: Option<Budget>,
    watchdog: Option<Watchdog>,
    is_entered: bool,
    /// The engine itself panicked, so nothing is known of its state.
    is_poisoned: bool,
    /// A host function's panic, on its way out as an error.
    panic: Option<Error>,
}

trace_fields!(Host {} no_cells { timeout, budget, watchdog, is_entered, is_poisoned, panic });

impl Host {
    /// Why the running script must stop, if it must.
    pub(crate) fn fatal_error(vm: &mut Vm) -> Option<Error> {
        let panic = vm.state::<Host>().borrow().panic.clone();
        panic.or_else(|| vm.termination.map(Error::from_limit))
    }

    /// Runs the host's code on behalf of a script. It cannot unwind into the script's frames, or
    /// hide a limit from them.
    pub(crate) fn call_out<T>(
        vm: &mut Vm,
        work: impl FnOnce(&mut Context) -> Result<T>,
    ) -> JsResult<T> {
        // What a getter has the host convert is no part of the conversion that runs the getter.
        let host = vm.state::<Host>();
        let outer_budget = host.data_mut(vm).budget.take();
        let outcome =
            vm.leave(|vm| panic::catch_unwind(AssertUnwindSafe(|| work(Context::of(vm)))));
        host.data_mut(vm).budget = outer_budget;
        let result = outcome.unwrap_or_else(|payload| {
            Err(vm
                .state_mut::<Host>()
                .panic
                .get_or_insert(panic_error(payload.as_ref()))
                .clone())
        });
        match Host::fatal_error(vm) {
            Some(_) => Err(vm.throw(Raw::HOLE)),
            None => result.map_err(|error| error.throw(vm)),
        }
    }

    pub(super) fn set_timeout(&mut self, timeout: Option<Duration>, interrupt: &Arc<Interrupt>) {
        self.timeout = timeout;
        self.watchdog = self
            .watchdog
            .take()
            .or_else(|| timeout.map(|_| Watchdog::new(interrupt.clone())));
    }

    fn begin(&self) {
        if let Some((watchdog, timeout)) = self.watchdog.as_ref().zip(self.timeout) {
            watchdog.arm(timeout);
        }
    }

    fn end(vm: &mut Vm) {
        let mut host = vm.state_mut::<Host>();
        host.watchdog.iter().for_each(Watchdog::disarm);
        host.is_entered = false;
        let has_panicked = host.panic.take().is_some();
        drop(host);

        vm.interrupt.withdraw(Limit::Time);
        // The jobs of a script that was stopped could keep it running for ever.
        if vm.termination.is_some() || has_panicked {
            vm.clear_jobs();
        }
    }
}

fn panic_error(payload: &dyn Any) -> Error {
    Error::of_kind(
        ErrorKind::Panic,
        format!("a host function panicked: {}", panic_message(payload)),
    )
}

impl Context {
    /// Jobs and modules begin only where no JavaScript is running.
    pub(crate) fn check_idle(&mut self, refusal: &str) -> Result<()> {
        match self.vm_mut().state::<Host>().borrow().is_entered {
            true => Err(Error::of_kind(
                ErrorKind::Invalid,
                format!("{refusal} inside a host function"),
            )),
            false => Ok(()),
        }
    }

    /// All work with raw values happens inside this. `work` must not run the host's code, but
    /// through `call_out`.
    pub(crate) fn enter<T>(&mut self, work: impl FnOnce(&mut Vm) -> JsResult<T>) -> Result<T> {
        let host = self.vm_mut().state::<Host>();
        if host.borrow().is_poisoned {
            return Err(Error::of_kind(
                ErrorKind::Panic,
                "the engine is unusable after an internal panic".to_owned(),
            ));
        }
        let is_outermost = !mem::replace(&mut host.data_mut(self.vm_mut()).is_entered, true);
        let enter = |vm: &mut Vm| {
            if is_outermost {
                host.borrow().begin();
            }
            let result = match Host::fatal_error(vm) {
                Some(error) => Err(error),
                None => work(vm).map_err(|throw| Error::catch(vm, throw)),
            };
            if is_outermost {
                Host::end(vm);
            }
            result
        };
        panic::catch_unwind(AssertUnwindSafe(|| self.vm_mut().enter(enter))).unwrap_or_else(
            |payload| {
                host.data_mut(self.vm_mut()).is_poisoned = true;
                panic::resume_unwind(payload)
            },
        )
    }
}
