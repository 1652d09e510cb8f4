//! [Async generators](https://tc39.es/ecma262/#sec-asyncgenerator-objects): the queue of calls, and
//! serving it.

use std::cell::Cell;
use std::collections::VecDeque;

use tiderace_frontend::tree::ResumeMode;

use super::Coroutine;
use crate::function::Args;
use crate::heap::{Gc, GcRefCell, Managed, trace_fields};
use crate::promise::{Outcome, Promise};
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    /// Its body has not begun.
    #[default]
    Fresh,
    /// At a `yield`.
    Suspended,
    Running,
    Awaiting,
    Finished,
}

/// The `details` of an async generator.
#[derive(Default)]
pub(super) struct Queue {
    status: Cell<Status>,
    /// The calls that it has not answered, the one in progress first.
    requests: GcRefCell<VecDeque<Request>>,
}

trace_fields!(Queue { requests } no_cells { status });

#[derive(Clone, Copy)]
struct Request {
    mode: ResumeMode,
    value: Value,
    promise: Promise,
}

trace_fields!(Request { value, promise } no_cells { mode });

impl Gc<Coroutine> {
    fn queue(self) -> Managed<Queue> {
        self.details.cast().expect("an async generator has a queue")
    }

    pub(crate) fn note_yield(self) {
        self.queue().status.set(Status::Suspended);
    }

    pub(super) fn note_await(self) {
        self.queue().status.set(Status::Awaiting);
    }

    /// Queues a call of `next`, `throw` or `return`, whose answer will settle `promise`.
    pub fn request(
        self,
        vm: &mut Vm,
        mode: ResumeMode,
        value: Value,
        promise: Promise,
    ) -> JsResult<()> {
        let request = Request {
            mode,
            value,
            promise,
        };
        let queue = self.queue();
        queue.requests.borrow_mut(vm, queue).push_back(request);
        serve_requests(vm, self)
    }
}

/// Goes on until the generator is busy or no request is left.
pub(super) fn serve_requests(vm: &mut Vm, generator: Gc<Coroutine>) -> JsResult<()> {
    loop {
        let Some(Request { mode, value, .. }) =
            generator.queue().requests.borrow().front().copied()
        else {
            return Ok(());
        };
        match (generator.queue().status.get(), mode) {
            (Status::Running | Status::Awaiting, _) => return Ok(()),
            (Status::Suspended, _) | (Status::Fresh, ResumeMode::Next) => {
                step(vm, generator, mode, value)?
            }
            (Status::Fresh, _) => {
                generator.finish();
                generator.queue().status.set(Status::Finished);
            }
            (Status::Finished, ResumeMode::Next) => {
                answer(vm, generator, Ok(Value::UNDEFINED), Status::Finished)?
            }
            (Status::Finished, ResumeMode::Throw) => {
                answer(vm, generator, Err(value), Status::Finished)?
            }
            (Status::Finished, ResumeMode::Return) => await_return(vm, generator, value)?,
        }
        vm.poll()?;
    }
}

/// Resumes the generator, and answers the first request unless it awaits.
pub(super) fn step(
    vm: &mut Vm,
    generator: Gc<Coroutine>,
    mode: ResumeMode,
    value: Value,
) -> JsResult<()> {
    generator.queue().status.set(Status::Running);
    let result = generator.send(vm, mode, value);
    match (vm.outcome(result)?, generator.queue().status.get()) {
        (Ok(_), Status::Awaiting) => Ok(()),
        (Ok(yielded), Status::Suspended) => answer(vm, generator, Ok(yielded), Status::Suspended),
        (outcome, _) => {
            generator.finish();
            answer(vm, generator, outcome, Status::Finished)
        }
    }
}

/// [AsyncGeneratorCompleteStep](https://tc39.es/ecma262/#sec-asyncgeneratorcompletestep), after
/// which the generator has `status`. A getter of `then` that calls the generator meanwhile finds it
/// running.
fn answer(vm: &mut Vm, generator: Gc<Coroutine>, outcome: Outcome, status: Status) -> JsResult<()> {
    let request = generator
        .queue()
        .requests
        .borrow_mut_adding_nothing()
        .pop_front();
    let Some(Request { promise, .. }) = request else {
        return Ok(());
    };
    generator.queue().status.set(Status::Running);
    match outcome.map(|value| vm.iterator_result(value, status == Status::Finished)) {
        Ok(result) => promise.resolve(vm, result)?,
        Err(reason) => promise.reject(vm, reason)?,
    }
    generator.queue().status.set(status);
    Ok(())
}

/// [AsyncGeneratorAwaitReturn](https://tc39.es/ecma262/#sec-asyncgeneratorawaitreturn)
fn await_return(vm: &mut Vm, generator: Gc<Coroutine>, value: Value) -> JsResult<()> {
    fn settled(vm: &mut Vm, args: &Args<'_>, outcome: Outcome) -> JsResult<Value> {
        let generator = args
            .captured(vm)
            .get(0)
            .cast()
            .expect("it captures a generator");
        answer(vm, generator, outcome, Status::Finished)?;
        serve_requests(vm, generator).map(|()| Value::UNDEFINED)
    }
    generator.note_await();
    match Promise::of(vm, value) {
        Ok(promise) => promise.when_settled(
            vm,
            [
                |vm, args| settled(vm, args, Ok(args.get(0))),
                |vm, args| settled(vm, args, Err(args.get(0))),
            ],
            &[generator.into()],
        ),
        Err(throw) => {
            let reason = vm.catch(throw)?;
            answer(vm, generator, Err(reason), Status::Finished)?;
        }
    }
    Ok(())
}
