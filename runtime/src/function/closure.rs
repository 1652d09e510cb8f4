//! Closures, and the objects that calling one makes.

use tiderace_frontend::tree::FunctionKind;

use super::FunctionData;
use crate::heap::{CellKind, Gc, GcCell, Managed, Values, trace_fields};
use crate::library::Intrinsic;
use crate::object::{Array, Attributes, Object, Property, Shape, ShapeId, object_type};
use crate::realm::CommonShape;
use crate::string::Name;
use crate::{JsResult, Value, Vm};

#[repr(C)]
pub struct Closure {
    pub base: Object,
    pub data: Managed<FunctionData>,
    pub context: Value,
    /// The shape of objects made with this closure as `new.target`, until its `prototype` is
    /// written.
    pub instance_shape: GcCell<ShapeId>,
}

object_type!(Closure, CellKind::Closure);
trace_fields!(Closure {
    base,
    data,
    context,
    instance_shape
});

impl Closure {
    #[inline]
    pub fn new(vm: &mut Vm, data: Managed<FunctionData>, context: Value) -> Gc<Closure> {
        data.count_closure();
        let shape = vm.common_shape(CommonShape::of_closure(data.tree.flavor));
        let base = Object::base(
            vm,
            CellKind::Closure,
            shape.id,
            Closure::initial_flags(&data),
        );
        vm.allocate(
            Closure {
                base,
                data,
                context,
                instance_shape: GcCell::default(),
            },
            0,
        )
    }

    #[inline]
    pub fn initial_flags(data: &FunctionData) -> u8 {
        Object::LAZY
            | if data.tree.is_constructor() {
                Object::CONSTRUCTOR
            } else {
                0
            }
    }

    pub(crate) fn forget_instance_shape(&self) {
        self.instance_shape.take();
    }
}

impl Gc<Closure> {
    /// The shape of objects made with this closure as `new.target`, if one has been made.
    pub fn known_instance_shape(self, vm: &Vm) -> Option<Managed<Shape>> {
        Some(self.instance_shape.get())
            .filter(|&shape| shape != ShapeId::NONE)
            .map(|shape| vm.shape(shape))
    }

    /// The `this` that constructing this closure starts with.
    #[inline]
    pub fn create_receiver(self, vm: &mut Vm, new_target: Gc<Object>) -> JsResult<Value> {
        if self.data.tree.kind == FunctionKind::DerivedConstructor {
            return Ok(Value::HOLE);
        }
        let shape = match new_target
            .cast::<Closure>()
            .map(|target| target.instance_shape.get())
        {
            None | Some(ShapeId::NONE) => find_instance_shape(vm, new_target)?,
            Some(shape) => vm.shape(shape),
        };
        shape.track_allocation();
        Ok(Object::with_shape(vm, shape).into())
    }
}

#[cold]
fn find_instance_shape(vm: &mut Vm, new_target: Gc<Object>) -> JsResult<Managed<Shape>> {
    let shape = match new_target.get(vm, Name::prototype)?.as_object() {
        Some(prototype) if prototype != vm.intrinsic(Intrinsic::ObjectPrototype) => {
            vm.tracked_root_shape(prototype)
        }
        Some(_) => vm.common_shape(CommonShape::Object),
        None => {
            super::require_realm(vm, new_target).map(|()| vm.common_shape(CommonShape::Object))?
        }
    };
    if let Some(closure) = new_target.cast::<Closure>() {
        closure.instance_shape.set(vm, closure, shape.id);
    }
    Ok(shape)
}

impl Vm {
    /// [CreateUnmappedArgumentsObject](https://tc39.es/ecma262/#sec-createunmappedargumentsobject),
    /// but with an ordinary `callee` if one is given.
    pub fn create_arguments(&mut self, callee: Option<Value>, values: &[Value]) -> Gc<Object> {
        let (shape, callee) = match callee {
            Some(callee) => (CommonShape::Arguments, callee),
            None => {
                let thrower = self.intrinsic(Intrinsic::ThrowTypeError).into();
                (
                    CommonShape::PoisonedArguments,
                    Property::accessor(self, thrower, thrower, Attributes::NONE).value,
                )
            }
        };
        let (shape, iterator) = (
            self.common_shape(shape),
            self.intrinsic(Intrinsic::ArrayValues),
        );
        let elements = Values::from_slice(self, values);
        let arguments =
            Object::with_values(self, shape, &[values.len().into(), callee, iterator.into()]);
        arguments.elements.init(arguments, elements);
        arguments
    }

    pub fn create_rest(&mut self, parameter_count: usize, arguments: &[Value]) -> Gc<Array> {
        Array::from_values(self, arguments.get(parameter_count..).unwrap_or_default())
    }
}
