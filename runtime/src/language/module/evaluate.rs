//! [Evaluating](https://tc39.es/ecma262/#sec-moduleevaluation) a linked graph: depth first, each
//! cycle as one, and each module that waits for a top-level `await` in the order in which it would
//! have run without one.

use std::cell::Cell;

use tiderace_frontend::tree::Flavor;

use super::Module;
use crate::function::Args;
use crate::heap::{GcCell, GcRefCell, List, trace_fields};
use crate::language::expect;
use crate::promise::Promise;
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Status {
    #[default]
    Unstarted,
    /// On the stack of the search.
    Visiting,
    /// Its cycle has been left. It may still be `waiting`.
    Visited,
}

#[derive(Default)]
pub(super) struct Evaluation {
    status: Cell<Status>,
    error: GcCell<Option<Value>>,
    /// The lowest place on the stack that it is known to lead back to.
    lowest: Cell<usize>,
    cycle_root: GcCell<Option<Module>>,
    /// Its turn among the modules whose end is asynchronous, until it has ended.
    waiting: Cell<Option<u64>>,
    /// How many of its dependencies are waiting.
    awaited: Cell<usize>,
    /// The modules that wait for this one.
    dependents: GcRefCell<Vec<Module>>,
    promise: GcCell<Option<Promise>>,
}

trace_fields! {
    Evaluation { error, cycle_root, dependents, promise }
    no_cells { status, lowest, waiting, awaited }
}

#[derive(Default)]
struct Turns(u64);

trace_fields!(Turns {} no_cells { 0 });

impl Module {
    /// A promise that settles when the module and all that it imports have run.
    pub(super) fn evaluate(self, vm: &mut Vm) -> JsResult<Promise> {
        let module = self.cycle_root();
        if let Some(promise) = module.evaluation.promise.get() {
            return Ok(promise);
        }
        let (promise, mut stack) = (Promise::pending(vm), List::new());
        module.evaluation.promise.set(vm, module, Some(promise));
        if let Err(throw) = module.visit(vm, &mut stack) {
            // The modules that a stopped program leaves half run have failed too.
            let caught = vm.catch(throw);
            let error = caught
                .as_ref()
                .map_or_else(|_| stopped_error(vm), |&error| error);
            stack.iter().for_each(|module| module.fail(vm, error));
            promise.mark_as_handled(vm);
            promise.reject(vm, error)?;
            caught?;
        } else if module.evaluation.waiting.get().is_none() {
            promise.resolve(vm, Value::UNDEFINED)?;
        }
        Ok(promise)
    }

    fn cycle_root(self) -> Module {
        self.evaluation.cycle_root.get().unwrap_or(self)
    }

    fn has_await(self) -> bool {
        self.code
            .is_some_and(|(_, body)| body.data.tree.flavor == Flavor::Async)
    }

    fn check(self, vm: &mut Vm) -> JsResult<()> {
        self.evaluation
            .error
            .get()
            .map_or(Ok(()), |error| Err(vm.throw(error)))
    }

    fn fail(self, vm: &mut Vm, error: Value) {
        self.evaluation.status.set(Status::Visited);
        self.evaluation.waiting.set(None);
        self.evaluation.error.set(vm, self, Some(error));
    }

    /// [InnerModuleEvaluation](https://tc39.es/ecma262/#sec-innermoduleevaluation)
    fn visit(self, vm: &mut Vm, stack: &mut List<Module>) -> JsResult<()> {
        let state = &self.evaluation;
        if state.status.get() != Status::Unstarted {
            return self.check(vm);
        }
        vm.check_stack()?;
        let place = stack.len();
        stack.push(vm, self);
        state.status.set(Status::Visiting);
        state.lowest.set(place);
        for request in 0..self.links.requests.len() {
            let mut dependency = self.dependency(request);
            dependency.visit(vm, stack)?;
            if dependency.evaluation.status.get() == Status::Visiting {
                state
                    .lowest
                    .update(|lowest| lowest.min(dependency.evaluation.lowest.get()));
            } else {
                dependency = dependency.cycle_root();
                dependency.check(vm)?;
            }
            if dependency.evaluation.waiting.get().is_some() {
                state.awaited.update(|awaited| awaited + 1);
                let dependents = &dependency.evaluation.dependents;
                dependents.borrow_mut(vm, dependency).push(self);
            }
        }
        if state.awaited.get() > 0 || self.has_await() {
            let turn = &mut vm.state_mut::<Turns>().0;
            *turn += 1;
            state.waiting.set(Some(*turn));
        }
        if state.awaited.get() == 0 {
            self.execute(vm)?;
        }
        if state.lowest.get() == place {
            for &member in &stack[place..] {
                member.evaluation.status.set(Status::Visited);
                member.evaluation.cycle_root.set(vm, member, Some(self));
            }
            stack.truncate(place);
        }
        Ok(())
    }

    /// Runs the body, up to its first `await` if it has one.
    fn execute(self, vm: &mut Vm) -> JsResult<()> {
        let Some((_, body)) = self.code else {
            return Ok(());
        };
        let result = vm.call(body.into(), Value::UNDEFINED, &[])?;
        if self.has_await() {
            fn captured(vm: &Vm, args: &Args<'_>) -> Module {
                expect(args.captured(vm).get(0))
            }
            let promise: Promise = expect(result);
            promise.when_settled(
                vm,
                [
                    |vm, args| captured(vm, args).fulfilled(vm).map(|()| Value::UNDEFINED),
                    |vm, args| {
                        captured(vm, args)
                            .rejected(vm, args.get(0))
                            .map(|()| Value::UNDEFINED)
                    },
                ],
                &[self.into()],
            );
        }
        Ok(())
    }

    fn stop_waiting(self, vm: &mut Vm) -> JsResult<()> {
        self.evaluation.waiting.set(None);
        self.evaluation
            .promise
            .get()
            .map_or(Ok(()), |promise| promise.resolve(vm, Value::UNDEFINED))
    }

    /// [AsyncModuleExecutionFulfilled](https://tc39.es/ecma262/#sec-async-module-execution-fulfilled)
    fn fulfilled(self, vm: &mut Vm) -> JsResult<()> {
        if self.evaluation.error.get().is_some() {
            return Ok(());
        }
        self.stop_waiting(vm)?;
        for ready in self.ready_dependents() {
            if ready.evaluation.error.get().is_some() {
                continue;
            }
            match ready.execute(vm) {
                Ok(()) if ready.has_await() => {}
                Ok(()) => ready.stop_waiting(vm)?,
                Err(throw) => {
                    let error = vm.catch(throw)?;
                    ready.rejected(vm, error)?;
                }
            }
        }
        Ok(())
    }

    /// [GatherAvailableAncestors](https://tc39.es/ecma262/#sec-gather-available-ancestors), in
    /// their turns.
    // Untraced: this module keeps its dependents alive, and they theirs.
    fn ready_dependents(self) -> Vec<Module> {
        let mut ready = Vec::new();
        // Untraced: this module keeps its dependents alive, and they theirs.
        let mut pending: Vec<Module> = vec![self];
        while let Some(module) = pending.pop() {
            for &dependent in module.evaluation.dependents.borrow().iter() {
                let state = &dependent.evaluation;
                state.awaited.update(|awaited| awaited - 1);
                if state.awaited.get() == 0
                    && dependent.cycle_root().evaluation.error.get().is_none()
                {
                    ready.push(dependent);
                    pending.extend((!dependent.has_await()).then_some(dependent));
                }
            }
        }
        ready.sort_by_key(|module| module.evaluation.waiting.get());
        ready
    }

    /// [AsyncModuleExecutionRejected](https://tc39.es/ecma262/#sec-async-module-execution-rejected)
    fn rejected(self, vm: &mut Vm, error: Value) -> JsResult<()> {
        // Untraced: this module keeps its dependents alive, and they theirs.
        let mut pending: Vec<Module> = vec![self];
        while let Some(module) = pending.pop() {
            if module.evaluation.error.get().is_none() {
                module.fail(vm, error);
                module
                    .evaluation
                    .promise
                    .get()
                    .map_or(Ok(()), |promise| promise.reject(vm, error))?;
                pending.extend(module.evaluation.dependents.borrow().iter().rev());
            }
        }
        Ok(())
    }
}

fn stopped_error(vm: &mut Vm) -> Value {
    vm.new_error(
        crate::library::Intrinsic::ErrorPrototype,
        "The evaluation of the module was stopped",
    )
    .into()
}
