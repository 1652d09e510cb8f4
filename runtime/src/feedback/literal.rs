//! What an object or array literal has made.

use std::cell::Cell;

use crate::heap::{ElementKind, Gc, GcCell, Managed, Values, trace_fields};
use crate::object::{Array, Object, PropertyKey, Shape};
use crate::{Value, Vm};

#[derive(Default)]
pub struct LiteralSlot {
    pub shape: GcCell<Option<Managed<Shape>>>,
    /// The widest kind that an array has started with.
    pub kind: Cell<Option<ElementKind>>,
}

trace_fields!(LiteralSlot { shape } no_cells { kind });

impl LiteralSlot {
    /// `keys` is the value of a `Constant::Keys`.
    #[inline]
    pub fn object_shape(&self, vm: &mut Vm, keys: Value) -> Managed<Shape> {
        match self.shape.get() {
            Some(shape) => shape,
            None => self.find_object_shape(vm, keys),
        }
    }

    #[cold]
    fn find_object_shape(&self, vm: &mut Vm, keys: Value) -> Managed<Shape> {
        let names = keys.cast::<Values>().unwrap_or(vm.empty_values());
        let names = names
            .cells()
            .iter()
            .filter_map(|name| name.get().as_string());
        // Untraced: the function's constants keep these alive.
        let keys: Vec<PropertyKey> = names.map(PropertyKey::from_atom).collect();
        let shape = vm.literal_shape(&keys);
        self.shape.set_promoting(vm, shape);
        shape
    }

    #[inline]
    pub(crate) fn create_object(&self, vm: &mut Vm, keys: Value, values: &[Value]) -> Gc<Object> {
        let shape = self.object_shape(vm, keys);
        for (index, value) in values.iter().enumerate() {
            if value.is_double() {
                let (key, ..) = shape.property_at(index);
                vm.note_stored_double(key);
            }
        }
        Object::with_values(vm, shape, values)
    }

    #[inline]
    pub(crate) fn create_array(&self, vm: &mut Vm, values: &[Value]) -> Gc<Array> {
        let array = Array::from_values(vm, values);
        let kind = array.base.elements.get().kind();
        self.kind.update(|widest| widest.max(Some(kind)));
        array
    }
}
