//! [Async generators](https://tc39.es/ecma262/#sec-asyncgenerator-objects): the queue of calls, and
//! serving it.

use std::collections::VecDeque;

use tiderace_frontend::tree::ResumeMode;

use super::Coroutine;
use super::activation::Status;
use crate::function::Args;
use crate::heap::{Gc, GcRefCell, Managed, trace_fields};
use crate::promise::{Outcome, Promise};
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy)]
pub(super) struct Request {
    mode: ResumeMode,
    value: Value,
    promise: Promise,
}

trace_fields!(Request { value, promise } no_cells { mode });

fn requests(generator: Gc<Coroutine>) -> Managed<GcRefCell<VecDeque<Request>>> {
    generator
        .activation()
        .requests
        .expect("an async generator has a queue")
}

impl Gc<Coroutine> {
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
        requests(self).data_mut(vm).push_back(request);
        serve_requests(vm, self)
    }
}

/// Goes on until the generator is busy or no request is left.
pub(super) fn serve_requests(vm: &mut Vm, generator: Gc<Coroutine>) -> JsResult<()> {
    loop {
        let Some(Request { mode, value, .. }) = requests(generator).borrow().front().copied()
        else {
            return Ok(());
        };
        match (generator.activation().status.get(), mode) {
            (Status::Running | Status::Awaiting, _) => return Ok(()),
            (Status::Suspended, _) | (Status::Fresh, ResumeMode::Next) => {
                step(vm, generator, mode, value)?
            }
            (Status::Fresh, _) => generator.finish(),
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
    let result = generator.send(vm, mode, value);
    match (vm.outcome(result)?, generator.activation().status.get()) {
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
    let request = requests(generator)
        .data
        .borrow_mut_adding_nothing()
        .pop_front();
    let Some(Request { promise, .. }) = request else {
        return Ok(());
    };
    generator.activation().status.set(Status::Running);
    match outcome.map(|value| vm.iterator_result(value, status == Status::Finished)) {
        Ok(result) => promise.resolve(vm, result)?,
        Err(reason) => promise.reject(vm, reason)?,
    }
    generator.activation().status.set(status);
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
    generator.activation().status.set(Status::Awaiting);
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
