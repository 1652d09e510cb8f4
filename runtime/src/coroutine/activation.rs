//! What a coroutine keeps besides its registers, and the runtime functions by which its code
//! reaches that.

use std::cell::Cell;
use std::collections::VecDeque;

use tiderace_frontend::tree::{Flavor, ResumeMode};

use super::Coroutine;
use super::asynchronous::{self, Request};
use crate::function::Closure;
use crate::heap::{Boxed, Gc, GcCell, GcRefCell, Managed, trace_fields};
use crate::library::Intrinsic;
use crate::promise::{Outcome, Promise, Reaction};
use crate::string::Name;
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Status {
    /// A generator whose body has not begun.
    Fresh,
    /// At a `yield`.
    Suspended,
    Running,
    Awaiting,
    Finished,
}

/// The `details` of a [`Coroutine`].
pub(super) struct Activation {
    pub status: Cell<Status>,
    mode: Cell<ResumeMode>,
    sent: GcCell<Value>,
    /// Of an async function.
    promise: Option<Promise>,
    /// Of an async generator: the calls that it has not answered, the one in progress first.
    pub requests: Option<Managed<GcRefCell<VecDeque<Request>>>>,
}

trace_fields!(Activation { sent, promise, requests } no_cells { status, mode });

impl Gc<Coroutine> {
    /// The coroutine for a call of `closure`.
    pub(crate) fn for_call(vm: &mut Vm, closure: Gc<Closure>) -> JsResult<Gc<Coroutine>> {
        let flavor = closure.data.tree.flavor;
        let mut inherited = |default| {
            Ok(Value::from(closure)
                .get(vm, Name::prototype)?
                .as_object()
                .or_else(|| Some(vm.intrinsic(default))))
        };
        let prototype = match flavor {
            Flavor::Generator => inherited(Intrinsic::GeneratorPrototype)?,
            Flavor::AsyncGenerator => inherited(Intrinsic::AsyncGeneratorPrototype)?,
            Flavor::Async | Flavor::Plain => None,
        };
        let activation = Activation {
            status: Cell::new(Status::Fresh),
            mode: Cell::new(ResumeMode::Next),
            sent: GcCell::default(),
            promise: (flavor == Flavor::Async).then(|| Promise::pending(vm)),
            requests: (flavor == Flavor::AsyncGenerator).then(|| vm.manage(GcRefCell::default())),
        };
        let activation = vm.manage(activation);
        Ok(Coroutine::new(vm, prototype, closure, activation.into()))
    }

    #[inline]
    pub(super) fn activation(self) -> Managed<Activation> {
        self.details
            .cast::<Boxed<Activation>>()
            .expect("a coroutine is made with its activation")
    }

    /// Runs it until it yields, awaits or ends. Its status stays `Running` unless its code says
    /// otherwise.
    #[inline]
    pub(super) fn send(self, vm: &mut Vm, mode: ResumeMode, value: Value) -> JsResult<Value> {
        let activation = self.activation();
        activation.status.set(Status::Running);
        activation.mode.set(mode);
        activation.sent.set(vm, activation, value);
        self.resume(vm)
    }

    /// [GeneratorResume](https://tc39.es/ecma262/#sec-generatorresume) and GeneratorResumeAbrupt.
    #[inline]
    pub fn resume_generator(self, vm: &mut Vm, mode: ResumeMode, value: Value) -> JsResult<Value> {
        let status = &self.activation().status;
        match (status.get(), mode) {
            (Status::Running | Status::Awaiting, _) => {
                Err(vm.type_error("Generator is already running"))
            }
            (Status::Suspended, _) | (Status::Fresh, ResumeMode::Next) => {
                let result = self.send(vm, mode, value).inspect_err(|_| self.finish())?;
                if status.get() == Status::Running {
                    status.set(Status::Suspended);
                }
                Ok(result)
            }
            (Status::Finished, ResumeMode::Next) => Ok(vm.iterator_result(Value::UNDEFINED, true)),
            (_, ResumeMode::Return) => Ok(self.finish_generator(vm, value)),
            (_, ResumeMode::Throw) => {
                self.finish();
                Err(vm.throw(value))
            }
        }
    }

    pub(crate) fn resume_mode(self) -> ResumeMode {
        self.activation().mode.get()
    }

    pub(crate) fn sent_value(self) -> Value {
        self.activation().sent.get()
    }

    /// What a `yield` or an `await` evaluates to, or the hole if it must return.
    pub(crate) fn received(self, vm: &mut Vm) -> JsResult<Value> {
        match self.resume_mode() {
            ResumeMode::Next => Ok(self.sent_value()),
            ResumeMode::Throw => Err(vm.throw(self.sent_value())),
            ResumeMode::Return => Ok(Value::HOLE),
        }
    }

    /// Marks it as finished, and lets go of what its registers hold.
    pub(super) fn finish(self) {
        self.activation().status.set(Status::Finished);
        for register in self.registers.cells() {
            register.set_immediate(Value::UNDEFINED);
        }
    }

    pub(crate) fn finish_generator(self, vm: &mut Vm, value: Value) -> Value {
        self.finish();
        vm.iterator_result(value, true)
    }

    pub(crate) fn note_yield(self) {
        self.activation().status.set(Status::Suspended);
    }

    /// [Await](https://tc39.es/ecma262/#await), up to the suspension. An async function then
    /// returns its promise.
    pub(crate) fn await_value(self, vm: &mut Vm, value: Value) -> JsResult<Value> {
        Promise::of(vm, value)?.subscribe(vm, Reaction::without_handlers(self.into()));
        let activation = self.activation();
        activation.status.set(Status::Awaiting);
        Ok(activation.promise.map_or(Value::UNDEFINED, Value::from))
    }

    /// Ends an async function, and gives its promise.
    pub(crate) fn conclude(self, vm: &mut Vm, outcome: Outcome) -> JsResult<Value> {
        let promise = self
            .activation()
            .promise
            .expect("an async function has a promise");
        match outcome {
            Ok(value) => promise.resolve(vm, value)?,
            Err(reason) => promise.reject(vm, reason)?,
        }
        Ok(promise.into())
    }
}

pub(crate) fn resume_after_await(
    vm: &mut Vm,
    coroutine: Gc<Coroutine>,
    outcome: Outcome,
) -> JsResult<()> {
    let (mode, value) = outcome.map_or_else(
        |reason| (ResumeMode::Throw, reason),
        |value| (ResumeMode::Next, value),
    );
    if coroutine.activation().requests.is_some() {
        asynchronous::step(vm, coroutine, mode, value)?;
        return asynchronous::serve_requests(vm, coroutine);
    }
    // The body catches all that it throws, but entering it may overflow the stack.
    let result = coroutine.send(vm, mode, value);
    vm.outcome(result)?
        .or_else(|reason| coroutine.conclude(vm, Err(reason)))
        .map(drop)
}
