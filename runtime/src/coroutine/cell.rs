//! The suspended frame of a generator or an async function.

use crate::function::Closure;
use crate::heap::{CellKind, ElementKind, Gc, GcCell, Values, trace_fields};
use crate::object::{Class, Object, object_type};
use crate::{JsResult, Value, Vm};

#[repr(C)]
pub struct Coroutine {
    pub base: Object,
    pub closure: Gc<Closure>,
    /// One for each register of the frame.
    pub registers: Gc<Values>,
    /// Where it resumes, as an int32.
    pub state: GcCell<Value>,
    /// A cell for all else that its kind of coroutine needs.
    pub details: Value,
}

object_type!(Coroutine, CellKind::Coroutine);
trace_fields!(Coroutine {
    base,
    closure,
    registers,
    state,
    details
});

impl Coroutine {
    pub fn new(
        vm: &mut Vm,
        prototype: Option<Gc<Object>>,
        closure: Gc<Closure>,
        details: Value,
    ) -> Gc<Coroutine> {
        let undefined = std::iter::repeat(Value::UNDEFINED);
        let registers = Values::collect(
            vm,
            closure.data.frame_size.get(),
            ElementKind::Generic,
            undefined,
        );
        let shape = vm.root_shape(prototype, Class::Coroutine, 0);
        let base = Object::base(vm, CellKind::Coroutine, shape.id, 0);
        let state = GcCell::new(Value::int(0));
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
