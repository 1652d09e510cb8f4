//! [Iterator helper objects](https://tc39.es/ecma262/#sec-iterator-helper-objects). The
//! specification makes each a generator; here each is a [`Sequence`], and this file gives it a
//! generator's states.

use std::cell::Cell;

use tiderace_runtime::function::Args;
use tiderace_runtime::heap::{Gc, GcCell, Trace};
use tiderace_runtime::library::Intrinsic;
use tiderace_runtime::object::{Instance, Object, Payload};
use tiderace_runtime::ops::{close_iterator, close_iterator_throwing};
use tiderace_runtime::{JsResult, Value, Vm, trace_fields};

use crate::{Member, Spec};

pub(crate) static HELPER_PROTOTYPE: Spec = Spec::object(&[
    Member::method("next", 0, next),
    Member::method("return", 0, finish),
    Member::tag("Iterator Helper"),
])
.inherits(Some(Intrinsic::IteratorPrototype));

/// The values of one helper. Neither method is called again once one has thrown or the values have
/// ended.
pub(super) trait Sequence: Trace + Copy + 'static {
    fn step(&mut self, vm: &mut Vm) -> JsResult<Option<Value>>;

    /// Closes the iterators that are still open.
    fn close(&self, vm: &mut Vm) -> JsResult<()>;

    fn into_helper(self, vm: &mut Vm) -> Value {
        let prototype = vm.intrinsic(Intrinsic::IteratorHelperPrototype);
        let helper = Helper {
            state: Cell::new(State::Unstarted),
            sequence: Box::new(GcCell::new(self)),
        };
        Instance::new(vm, Some(prototype), helper).into()
    }
}

/// A sequence in the heap. It works as a copy on the stack, where the collector sees whatever it
/// comes to hold.
trait Stored: Trace {
    fn step(&self, vm: &mut Vm, owner: Gc<Instance<Helper>>) -> JsResult<Option<Value>>;
    fn close(&self, vm: &mut Vm) -> JsResult<()>;
}

impl<S: Sequence> Stored for GcCell<S> {
    fn step(&self, vm: &mut Vm, owner: Gc<Instance<Helper>>) -> JsResult<Option<Value>> {
        let mut sequence = self.get();
        let value = sequence.step(vm);
        self.set(vm, owner, sequence);
        value
    }

    fn close(&self, vm: &mut Vm) -> JsResult<()> {
        self.get().close(vm)
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Unstarted,
    Suspended,
    Running,
    Completed,
}

/// It is never borrowed mutably, so a borrow may last while JavaScript runs.
struct Helper {
    state: Cell<State>,
    sequence: Box<dyn Stored>,
}

trace_fields!(Helper { sequence } no_cells { state });

impl Payload for Helper {}

fn idle_helper(vm: &mut Vm, this: Value) -> JsResult<Gc<Instance<Helper>>> {
    match this.as_instance::<Helper>() {
        Some(helper) if helper.data().state.get() != State::Running => Ok(helper),
        Some(_) => Err(vm.type_error("The iterator helper is already running")),
        None => Err(vm.type_error(format!("{this:?} is not an iterator helper"))),
    }
}

fn next(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let instance = idle_helper(vm, args.this)?;
    let helper = instance.data();
    let step = if helper.state.replace(State::Running) == State::Completed {
        Ok(None)
    } else {
        helper.sequence.step(vm, instance)
    };
    helper.state.set(if matches!(step, Ok(Some(_))) {
        State::Suspended
    } else {
        State::Completed
    });
    step.map(|value| vm.iterator_result(value.unwrap_or_default(), value.is_none()))
}

fn finish(vm: &mut Vm, args: &Args<'_>) -> JsResult<Value> {
    let instance = idle_helper(vm, args.this)?;
    let helper = instance.data();
    let state = helper.state.get();
    helper.state.set(if state == State::Suspended {
        State::Running
    } else {
        State::Completed
    });
    let closed = if state == State::Completed {
        Ok(())
    } else {
        helper.sequence.close(vm)
    };
    helper.state.set(State::Completed);
    closed.map(|()| vm.iterator_result(Value::UNDEFINED, true))
}

/// [IteratorCloseAll](https://tc39.es/ecma262/#sec-iteratorcloseall): last first, and the first
/// throw wins.
pub(super) fn close_all(
    vm: &mut Vm,
    iterators: impl DoubleEndedIterator<Item = Gc<Object>>,
    outcome: JsResult<()>,
) -> JsResult<()> {
    iterators
        .rev()
        .fold(outcome, |outcome, iterator| match outcome {
            Ok(()) => close_iterator(vm, iterator),
            Err(throw) => Err(close_iterator_throwing(vm, iterator, throw)),
        })
}
