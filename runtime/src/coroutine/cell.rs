//! The suspended frame of a generator or an async function.
#![allow(unsafe_code)]

use std::cell::Cell;

use tiderace_frontend::tree::{Flavor, ResumeMode};

use super::async_generator::Queue;
use crate::function::Closure;
use crate::heap::{CellKind, Gc, GcCell, Managed, Trace, Tracer};
use crate::library::Intrinsic;
use crate::object::{Class, Object, Shape, object_type};
use crate::promise::Promise;
use crate::realm::CommonShape;
use crate::string::Name;
use crate::{JsResult, Value, Vm};

/// The registers of the frame follow these fields.
#[repr(C)]
pub struct Coroutine {
    pub base: Object,
    pub closure: Gc<Closure>,
    /// The promise of an async function, the queue of an async generator, and otherwise
    /// `undefined`.
    pub details: Value,
    /// The number of the place where it resumes, or a negative one if it cannot be resumed.
    pub state: Cell<i32>,
    /// The [`ResumeMode`] of the call that has resumed it.
    pub mode: Cell<i32>,
    register_count: usize,
}

object_type!(Coroutine, CellKind::Coroutine);

// SAFETY: the other fields are numbers, and each store into a register runs the barrier.
unsafe impl Trace for Coroutine {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.base.trace(tracer);
        self.closure.trace(tracer);
        self.details.trace(tracer);
        // SAFETY: only a coroutine in the heap is traced.
        let coroutine = unsafe { Gc::<Coroutine>::from_address(std::ptr::from_ref(self) as usize) };
        coroutine.registers().trace(tracer);
    }
}

impl Coroutine {
    /// The state of a generator whose body has not begun.
    pub(super) const FRESH: i32 = 0;
    pub const RUNNING: i32 = -1;
    pub(super) const FINISHED: i32 = -2;

    /// The coroutine for a call of `closure`.
    pub(crate) fn for_call(vm: &mut Vm, closure: Gc<Closure>) -> JsResult<Gc<Coroutine>> {
        let (shape, details) = match closure.data.tree.flavor {
            Flavor::Generator => {
                let shape = generator_shape(vm, closure, Intrinsic::GeneratorPrototype)?;
                (shape, Value::UNDEFINED)
            }
            Flavor::AsyncGenerator => {
                let shape = generator_shape(vm, closure, Intrinsic::AsyncGeneratorPrototype)?;
                (shape, vm.manage(Queue::default()).into())
            }
            Flavor::Async | Flavor::Plain => {
                let shape = vm.common_shape(CommonShape::AsyncCall);
                (shape, Promise::pending(vm).into())
            }
        };
        let register_count = closure.data.frame_size.get();
        let coroutine = Coroutine {
            base: Object::base(vm, CellKind::Coroutine, shape.id, 0),
            closure,
            details,
            state: Cell::new(Coroutine::RUNNING),
            mode: Cell::new(ResumeMode::Next as i32),
            register_count,
        };
        Ok(vm.allocate(coroutine, register_count * size_of::<Value>()))
    }
}

/// A generator function is no constructor, so the place for the shape of its instances is free to
/// hold that of its generators.
fn generator_shape(
    vm: &mut Vm,
    closure: Gc<Closure>,
    default: Intrinsic,
) -> JsResult<Managed<Shape>> {
    if let Some(shape) = closure.known_instance_shape(vm) {
        return Ok(shape);
    }
    let prototype = match Value::from(closure).get(vm, Name::prototype)?.as_object() {
        Some(prototype) => prototype,
        None => vm.intrinsic(default),
    };
    let shape = vm.root_shape(Some(prototype), Class::Coroutine, 0);
    closure.instance_shape.set(vm, closure, shape.id);
    Ok(shape)
}

impl Gc<Coroutine> {
    /// Their owner is the coroutine.
    #[inline]
    pub(crate) fn registers(&self) -> &[GcCell<Value>] {
        let first = (self.address() + size_of::<Coroutine>()) as *const _;
        // SAFETY: that many values follow the fields, and zeroes are holes.
        unsafe { std::slice::from_raw_parts(first, self.register_count) }
    }

    /// Runs it until it yields, awaits or ends, and gives what its code returns.
    #[inline]
    pub(super) fn send(self, vm: &mut Vm, mode: ResumeMode, value: Value) -> JsResult<Value> {
        self.mode.set(mode as i32);
        vm.call_closure(self.closure, value, self.into(), &[])
    }

    /// Marks it as finished, and lets go of what its registers hold.
    pub(crate) fn finish(self) {
        self.state.set(Coroutine::FINISHED);
        for register in self.registers() {
            register.set_immediate(Value::HOLE);
        }
    }
}
