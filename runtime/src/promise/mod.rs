//! A promise's states, and the [abstract
//! operations](https://tc39.es/ecma262/#sec-promise-abstract-operations) that move it through them.
//! Those that return `JsResult<()>` fail only if the program is being stopped.

mod capability;

pub use capability::Capability;

use crate::coroutine::{Coroutine, resume_after_await};
use crate::function::{Args, NativeFn, NativeFunction};
use crate::heap::{Gc, List, trace_fields};
use crate::jobs::Job;
use crate::library::Intrinsic;
use crate::object::{Instance, Object, Payload};
use crate::string::Name;
use crate::{JsResult, Value, Vm};

/// Found with `value.as_instance()`.
pub type Promise = Gc<Instance<PromiseSlots>>;

/// A value, or a reason.
pub type Outcome = Result<Value, Value>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum PromiseState {
    Pending,
    Fulfilled(Value),
    Rejected(Value),
}

pub struct PromiseSlots {
    outcome: Option<Outcome>,
    first_reaction: Option<Reaction>,
    /// The fields of each further reaction.
    other_reactions: List,
    /// How often it has been resolved. Resolving functions remember this, and work only until it
    /// changes.
    generation: i32,
    is_handled: bool,
}

trace_fields! {
    PromiseSlots { outcome, first_reaction, other_reactions }
    no_cells { generation, is_handled }
}

impl Payload for PromiseSlots {}

impl Promise {
    #[inline]
    pub fn pending(vm: &mut Vm) -> Promise {
        let prototype = vm.intrinsic(Intrinsic::PromisePrototype);
        Promise::with_prototype(vm, prototype)
    }

    #[inline]
    pub fn with_prototype(vm: &mut Vm, prototype: Gc<Object>) -> Promise {
        let other_reactions = List::new();
        let slots = PromiseSlots {
            outcome: None,
            first_reaction: None,
            other_reactions,
            generation: 0,
            is_handled: false,
        };
        Instance::new(vm, Some(prototype), slots)
    }

    /// [PromiseResolve](https://tc39.es/ecma262/#sec-promise-resolve) with the original
    /// constructor.
    pub fn of(vm: &mut Vm, value: Value) -> JsResult<Promise> {
        if let Some(promise) = value.as_instance()
            && value.get(vm, Name::constructor)? == vm.intrinsic(Intrinsic::Promise).into()
        {
            return Ok(promise);
        }
        let promise = Promise::pending(vm);
        promise.resolve(vm, value).map(|()| promise)
    }

    pub fn state(self) -> PromiseState {
        match self.data().outcome {
            None => PromiseState::Pending,
            Some(Ok(value)) => PromiseState::Fulfilled(value),
            Some(Err(reason)) => PromiseState::Rejected(reason),
        }
    }

    pub(crate) fn is_handled(self) -> bool {
        self.data().is_handled
    }

    /// Keeps a rejection, past or future, from counting as unhandled.
    pub fn mark_as_handled(self, vm: &mut Vm) {
        self.data_mut(vm).is_handled = true;
    }

    /// What the `resolve` that an executor gets does. Only the first call of this or of `reject`
    /// counts.
    pub fn resolve(self, vm: &mut Vm, resolution: Value) -> JsResult<()> {
        self.conclude(vm, 0, Ok(resolution))
    }

    pub fn reject(self, vm: &mut Vm, reason: Value) -> JsResult<()> {
        self.conclude(vm, 0, Err(reason))
    }

    /// Resolves it with a result, or rejects it with what was thrown.
    pub fn complete(self, vm: &mut Vm, result: JsResult<Value>) -> JsResult<()> {
        let outcome = vm.outcome(result)?;
        self.conclude(vm, 0, outcome)
    }

    /// [Promise Resolve Functions](https://tc39.es/ecma262/#sec-promise-resolve-functions), and
    /// those that reject.
    fn conclude(self, vm: &mut Vm, generation: i32, outcome: Outcome) -> JsResult<()> {
        if self.data().generation != generation {
            return Ok(());
        }
        self.data_mut(vm).generation = generation.wrapping_add(1);
        let outcome = match outcome {
            Ok(itself) if itself == self.into() => Err(vm
                .new_error(
                    Intrinsic::TypeErrorPrototype,
                    "A promise cannot be resolved with itself",
                )
                .into()),
            Ok(thenable) if thenable.is_object() => match thenable.get(vm, Name::then) {
                Ok(then) if then.is_callable() => {
                    vm.enqueue(Job::Follow {
                        promise: self,
                        thenable,
                        then,
                    });
                    return Ok(());
                }
                Ok(_) => outcome,
                Err(throw) => Err(vm.catch(throw)?),
            },
            _ => outcome,
        };
        self.settle(vm, outcome);
        Ok(())
    }

    fn settle(self, vm: &mut Vm, outcome: Outcome) {
        let mut slots = self.data_mut(vm);
        slots.outcome = Some(outcome);
        let (first, others) = (
            slots.first_reaction.take(),
            std::mem::take(&mut slots.other_reactions),
        );
        drop(slots);
        if outcome.is_err() && !self.is_handled() {
            vm.track_rejection(self);
        }
        let others = others.chunks(3).map(|it| Reaction {
            on_fulfilled: it[0],
            on_rejected: it[1],
            target: it[2],
        });
        first
            .into_iter()
            .chain(others)
            .for_each(|reaction| vm.enqueue(Job::React(reaction, outcome)));
    }

    /// [CreateResolvingFunctions](https://tc39.es/ecma262/#sec-createresolvingfunctions)
    fn resolving_functions(self, vm: &mut Vm) -> [Value; 2] {
        fn conclude(vm: &mut Vm, args: &Args<'_>, outcome: Outcome) -> JsResult<Value> {
            let captured = args.captured(vm);
            let promise: Promise = captured
                .get(0)
                .as_instance()
                .expect("it captures a promise");
            promise
                .conclude(vm, captured.get(1).as_int().unwrap_or_default(), outcome)
                .map(|()| Value::UNDEFINED)
        }
        let captured = [self.into(), Value::int(self.data().generation)];
        let functions: [NativeFn; 2] = [
            |vm, args| conclude(vm, args, Ok(args.get(0))),
            |vm, args| conclude(vm, args, Err(args.get(0))),
        ];
        functions.map(|function| NativeFunction::closure(vm, "", 1, function, &captured).into())
    }

    /// Calls `executor` with new resolving functions, and rejects the promise if it throws.
    pub fn follow(self, vm: &mut Vm, receiver: Value, executor: Value) -> JsResult<()> {
        let generation = self.data().generation;
        let functions = self.resolving_functions(vm);
        let result = vm.call(executor, receiver, &functions);
        vm.outcome(result)?.map_or_else(
            |reason| self.conclude(vm, generation, Err(reason)),
            |_| Ok(()),
        )
    }

    /// [PerformPromiseThen](https://tc39.es/ecma262/#sec-performpromisethen)
    pub fn subscribe(self, vm: &mut Vm, reaction: Reaction) {
        let mut slots = self.data_mut(vm);
        slots.is_handled = true;
        if let Some(outcome) = slots.outcome {
            drop(slots);
            vm.enqueue(Job::React(reaction, outcome));
        } else if slots.first_reaction.is_none() {
            slots.first_reaction = Some(reaction);
        } else {
            // The list may have to grow, which it can do only outside the borrow.
            let mut others = std::mem::take(&mut slots.other_reactions);
            drop(slots);
            let fields = [reaction.on_fulfilled, reaction.on_rejected, reaction.target];
            others.extend_from_slice(vm, &fields);
            self.data_mut(vm).other_reactions = others;
        }
    }

    /// Has one of two functions of the engine's called with the value or the reason. They find
    /// `captured`.
    pub(crate) fn when_settled(self, vm: &mut Vm, functions: [NativeFn; 2], captured: &[Value]) {
        let [on_fulfilled, on_rejected] =
            functions.map(|it| NativeFunction::closure(vm, "", 1, it, captured).into());
        self.subscribe(
            vm,
            Reaction {
                on_fulfilled,
                on_rejected,
                target: Value::UNDEFINED,
            },
        );
    }
}

/// A handler that is not callable passes the outcome on.
#[derive(Clone, Copy)]
pub struct Reaction {
    pub on_fulfilled: Value,
    pub on_rejected: Value,
    /// What gets the handler's outcome: a packed [`Capability`], a coroutine that awaits it, or
    /// `undefined`.
    pub target: Value,
}

trace_fields!(Reaction {
    on_fulfilled,
    on_rejected,
    target
});

impl Reaction {
    #[inline]
    pub fn without_handlers(target: Value) -> Reaction {
        Reaction {
            on_fulfilled: Value::UNDEFINED,
            on_rejected: Value::UNDEFINED,
            target,
        }
    }

    /// [NewPromiseReactionJob](https://tc39.es/ecma262/#sec-newpromisereactionjob)
    pub(crate) fn run(self, vm: &mut Vm, mut outcome: Outcome) -> JsResult<()> {
        let (handler, argument) =
            outcome.map_or_else(|it| (self.on_rejected, it), |it| (self.on_fulfilled, it));
        if handler.is_callable() {
            let result = vm.call(handler, Value::UNDEFINED, &[argument]);
            outcome = vm.outcome(result)?;
        }
        match (
            self.target.cast::<Coroutine>(),
            Capability::unpack(self.target),
        ) {
            (Some(coroutine), _) => resume_after_await(vm, coroutine, outcome),
            (_, Some(capability)) => capability.conclude(vm, outcome),
            _ => outcome.map(drop).map_err(|reason| vm.throw(reason)),
        }
    }
}

impl Vm {
    /// The result or what was thrown, unless the program is being stopped.
    #[inline]
    pub fn outcome(&mut self, result: JsResult<Value>) -> JsResult<Outcome> {
        result.map_or_else(|throw| self.catch(throw).map(Err), |value| Ok(Ok(value)))
    }
}
