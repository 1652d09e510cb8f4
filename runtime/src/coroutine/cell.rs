//! The suspended frame of a generator or an async function.
#![allow(unsafe_code)]

use std::cell::Cell;

use crate::function::Closure;
use crate::heap::{CellKind, Gc, Values};
use crate::object::{Class, Object, object_type};
use crate::{JsResult, Value, Vm, trace_fields};

#[repr(C)]
pub struct Coroutine {
    pub base: Object,
    pub closure: Gc<Closure>,
    /// One for each register of the frame.
    pub registers: Gc<Values>,
    /// Where it resumes, as an int32.
    pub state: Cell<Value>,
    /// A cell for all else that its kind of coroutine needs. It needs a write barrier.
    pub details: Cell<Value>,
}

object_type!(Coroutine, CellKind::Coroutine);
trace_fields!(Coroutine {
    closure,
    registers,
    details
});

impl Coroutine {
    pub fn new(
        vm: &mut Vm,
        prototype: Option<Gc<Object>>,
        closure: Gc<Closure>,
        details: Value,
    ) -> Gc<Coroutine> {
        let registers = Values::new(vm, closure.data.frame_size);
        registers
            .cells()
            .iter()
            .for_each(|register| register.set(Value::UNDEFINED));
        let shape = vm.root_shape(prototype, Class::Coroutine, 0);
        let base = Object::base(vm, CellKind::Coroutine, shape.id, 0);
        let (state, details) = (Cell::new(Value::int(0)), Cell::new(details));
        vm.allocate(
            Coroutine {
                base,
                closure,
                registers,
                state,
                details,
            },
            0,
        )
    }
}

impl Gc<Coroutine> {
    /// Runs the function from where it was suspended, and gives what it returns.
    #[inline]
    pub fn resume(self, vm: &mut Vm) -> JsResult<Value> {
        vm.call_closure(self.closure, Value::UNDEFINED, self.into(), &[])
    }
}
