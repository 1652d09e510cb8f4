//! What waits for a promise, and the job that it becomes when the promise settles.

use super::{Capability, Outcome, Promise, Resolution};
use crate::coroutine::{Coroutine, resume_after_await};
use crate::heap::trace_fields;
use crate::jobs::Job;
use crate::{JsResult, Value, Vm};

/// A handler that is not callable passes the outcome on.
#[derive(Clone, Copy)]
pub struct Reaction {
    pub on_fulfilled: Value,
    pub on_rejected: Value,
    /// What gets the handler's outcome: a packed [`Capability`], a coroutine that awaits it, or
    /// `undefined`. An int32 is given to the handler as a second argument instead, so that one
    /// function of the engine's can serve many promises.
    pub target: Value,
}

trace_fields!(Reaction {
    on_fulfilled,
    on_rejected,
    target
});

impl Reaction {
    #[inline]
    pub const fn without_handlers(target: Value) -> Reaction {
        Reaction {
            on_fulfilled: Value::UNDEFINED,
            on_rejected: Value::UNDEFINED,
            target,
        }
    }

    /// Subscribes to [`Promise::of`] `value`, without making a promise that would be settled from
    /// the start.
    #[inline]
    pub(crate) fn wait_for(self, vm: &mut Vm, value: Value) -> JsResult<()> {
        if let Some(promise) = Promise::of_original_constructor(vm, value)? {
            promise.subscribe(vm, self);
            return Ok(());
        }
        match Resolution::of(vm, value)? {
            Resolution::Settle(outcome) => self.enqueue(vm, outcome),
            Resolution::Follow(then) => {
                let promise = Promise::pending(vm);
                promise.follow_later(vm, value, then);
                promise.subscribe(vm, self);
            }
        }
        Ok(())
    }

    #[inline]
    pub(super) fn enqueue(self, vm: &mut Vm, outcome: Outcome) {
        let target = self.target;
        vm.enqueue(match outcome {
            Ok(value) => Job::Fulfilled {
                handler: self.on_fulfilled,
                target,
                value,
            },
            Err(reason) => Job::Rejected {
                handler: self.on_rejected,
                target,
                reason,
            },
        });
    }

    /// [NewPromiseReactionJob](https://tc39.es/ecma262/#sec-newpromisereactionjob)
    #[inline(always)]
    pub(crate) fn run(
        vm: &mut Vm,
        handler: Value,
        target: Value,
        mut outcome: Outcome,
    ) -> JsResult<()> {
        if let Some(coroutine) = target.cast::<Coroutine>() {
            return resume_after_await(vm, coroutine, outcome);
        }
        if handler.is_callable() {
            let (Ok(argument) | Err(argument)) = outcome;
            let count = if target.is_number() { 2 } else { 1 };
            let result = vm.call(handler, Value::UNDEFINED, &[argument, target][..count]);
            outcome = vm.outcome(result)?;
        }
        match Capability::unpack(target) {
            // Nothing else can resolve it, but it may have been resolved with the promise that this
            // reaction has waited for.
            Some(Capability::Original(promise)) => {
                let generation = promise.data().generation;
                promise.conclude(vm, generation, outcome)
            }
            Some(foreign) => foreign.conclude(vm, outcome),
            None => outcome.map(drop).map_err(|reason| vm.throw(reason)),
        }
    }
}
