//! Arrays: objects with a `length` that follows their elements.

use std::cell::Cell;
use std::ops::Range;

use super::{Attributes, Class, Object, Property, PropertyDescriptor, ShapeId, object_type};
use crate::heap::{CellKind, ElementKind, Gc, GcCell, Values, trace_fields};
use crate::realm::CommonShape;
use crate::{JsResult, Value, Vm};

/// `new Array(n)` reserves room for at most this many elements.
const MAX_PREALLOCATED: u32 = 1 << 25;

#[repr(C)]
pub struct Array {
    pub base: Object,
    /// May exceed the capacity of the elements.
    pub length: Cell<u32>,
}

object_type!(Array, CellKind::Array);
trace_fields!(Array { base } no_cells { length });

impl Array {
    /// `[]`
    #[inline]
    pub fn new(vm: &mut Vm) -> Gc<Array> {
        let shape = vm.common_shape(CommonShape::Array);
        Array::with_shape(vm, shape.id)
    }

    #[inline]
    pub fn with_prototype(vm: &mut Vm, prototype: Gc<Object>) -> Gc<Array> {
        let shape = vm.root_shape(Some(prototype), Class::Array, 0);
        Array::with_shape(vm, shape.id)
    }

    #[inline]
    pub fn with_shape(vm: &mut Vm, shape: ShapeId) -> Gc<Array> {
        let base = Object::base(vm, CellKind::Array, shape, 0);
        vm.allocate(
            Array {
                base,
                length: Cell::new(0),
            },
            0,
        )
    }

    /// `values` may have holes.
    #[inline]
    pub fn from_values(vm: &mut Vm, values: &[Value]) -> Gc<Array> {
        let array = Array::new(vm);
        array.initialize(vm, values);
        array
    }
}

impl Gc<Array> {
    /// A copy of a dense array that the program has never seen.
    pub(crate) fn copy(self, vm: &mut Vm) -> JsResult<Gc<Array>> {
        self.copy_range(vm, 0..self.length.get() as usize)
    }

    /// A new array with `range` of the dense storage of this one.
    #[inline]
    pub fn copy_range(self, vm: &mut Vm, range: Range<usize>) -> JsResult<Gc<Array>> {
        let copy = Array::new(vm);
        let source = self.base.elements.get();
        let cells = &source.cells()[range];
        if !cells.is_empty() {
            vm.check_allocation(size_of_val(cells))?;
            let capacity = Values::round_up(cells.len());
            let values = cells.iter().map(GcCell::get);
            let storage = Values::collect(vm, capacity, source.kind(), values);
            copy.base.elements.set(vm, copy, storage);
            copy.length.set(cells.len() as u32);
        }
        Ok(copy)
    }

    /// Gives a new, empty array its elements.
    #[inline]
    pub fn initialize(self, vm: &mut Vm, values: &[Value]) {
        let Some(kind) = values.iter().map(|&value| ElementKind::of(value)).max() else {
            return;
        };
        let encoded = values.iter().map(|&value| kind.encode(value));
        let elements = Values::collect(vm, values.len(), kind, encoded);
        if kind.is_double() && values.contains(&Value::HOLE) {
            elements.allow_holes();
        }
        self.base.elements.set(vm, self, elements);
        self.length.set(values.len() as u32);
    }

    /// Gives a new, empty array `length` holes.
    pub fn preallocate(self, vm: &mut Vm, length: u32) -> JsResult<()> {
        if (1..=MAX_PREALLOCATED).contains(&length) {
            vm.check_allocation(length as usize * size_of::<Value>())?;
            self.object().grow_elements(vm, length as usize);
        }
        self.length.set(length);
        Ok(())
    }

    /// Appends to an array that the program has not seen, or that has plain elements, and is
    /// shorter than 2³² − 1.
    #[inline]
    pub fn push(self, vm: &mut Vm, value: Value) {
        let (elements, length) = (self.base.elements.get(), self.length.get());
        if (length as usize) < elements.capacity() {
            elements.set_element(vm, length as usize, value);
            self.length.set(length + 1);
        } else {
            self.object()
                .put_element(vm, length, Property::data(value, Attributes::ALL));
        }
    }

    /// What an iterator would give for `index`.
    #[inline]
    pub(crate) fn iterated_element(self, vm: &mut Vm, index: u32) -> JsResult<Value> {
        self.object()
            .dense_element(index)
            .map_or_else(|| vm.poll().and_then(|()| self.object().get(vm, index)), Ok)
    }

    /// The storage, if the array has plain elements and its whole length lies within it. A built-in
    /// may then move its cells about freely, so long as it leaves only holes past the length and
    /// uses `set_element` for new values.
    #[inline]
    pub fn plain_storage(self, vm: &Vm) -> Option<Gc<Values>> {
        let elements = self.base.elements.get();
        (self.object().has_plain_elements(vm) && self.length.get() as usize <= elements.capacity())
            .then_some(elements)
    }

    /// Gives an array with plain elements room for `capacity` of them.
    #[inline]
    pub fn reserve(self, vm: &mut Vm, capacity: usize) -> JsResult<Gc<Values>> {
        let old = self.base.elements.get().capacity();
        if capacity > old {
            let capacity = capacity.max(old + old / 2);
            vm.check_allocation(capacity.saturating_mul(size_of::<Value>()))?;
            self.object().grow_elements(vm, capacity);
        }
        Ok(self.base.elements.get())
    }

    pub(super) fn length_property(self) -> Property {
        let is_writable = !self.base.header.has_flag(Object::LENGTH_IS_READ_ONLY);
        Property::data(
            self.length.get().into(),
            Attributes::NONE.with(Attributes::WRITABLE, is_writable),
        )
    }

    /// [ArraySetLength](https://tc39.es/ecma262/#sec-arraysetlength)
    pub(super) fn define_length(
        self,
        vm: &mut Vm,
        mut descriptor: PropertyDescriptor,
    ) -> JsResult<bool> {
        let mut length = None;
        if let Some(value) = descriptor.value {
            let new_length = *length.insert(value.to_uint32(vm)?);
            if f64::from(new_length) != value.to_number(vm)? {
                return Err(vm.range_error("Invalid array length"));
            }
            descriptor.value = Some(new_length.into());
        }
        if !descriptor.is_compatible(vm, false, Some(self.length_property())) {
            return Ok(false);
        }
        let succeeded = length.is_none_or(|length| self.set_length(length));
        if descriptor.writable == Some(false) {
            self.lock_length(vm);
        }
        Ok(succeeded)
    }

    /// Assigns `value` to the length, if that is an int32 and the elements are plain. A longer
    /// array gets storage as `new Array(n)` does, since the fast paths need that.
    pub(super) fn set_plain_length(self, vm: &mut Vm, value: Value) -> bool {
        let Some(length @ 0..) = value.as_int() else {
            return false;
        };
        if !self.object().has_plain_elements(vm) {
            return false;
        }
        // Setting a length cannot fail, so it may take only a small share of the heap.
        let most = (vm.heap.max_bytes / 32 / size_of::<Value>()).min(MAX_PREALLOCATED as usize);
        let capacity = self.base.elements.get().capacity();
        if (capacity + 1..=most).contains(&(length as usize)) {
            let capacity = (length as usize).max(capacity + capacity / 2);
            self.object().grow_elements(vm, capacity);
        }
        self.set_length(length as u32)
    }

    pub(super) fn lock_length(self, vm: &mut Vm) {
        self.object().make_sparse(vm);
        self.base.header.set_flag(Object::LENGTH_IS_READ_ONLY, true);
    }

    /// Changes a writable length. It stops, and returns false, at an element that cannot be
    /// deleted.
    pub fn set_length(self, length: u32) -> bool {
        let mut reached = length;
        if let Some(sparse) = self.object().sparse() {
            reached = sparse.truncate(length..self.length.get());
        } else {
            let elements = self.base.elements.get();
            let end = elements.capacity().min(self.length.get() as usize);
            elements.clear(end.min(length as usize)..end);
        }
        self.length.set(reached);
        reached == length
    }
}
