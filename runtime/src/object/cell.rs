//! The layout of an object, the making of plain ones, and access to their slots.
#![allow(unsafe_code)]

use std::iter::zip;

use super::elements::Sparse;
use super::{Array, Class, Location, Shape, ShapeId};
use crate::heap::{
    CellKind, CellType, ElementKind, Gc, GcCell, Header, Managed, Trace, Tracer, Values,
};
use crate::{Value, Vm};

/// The start of every object. In a plain object, the inline slots follow.
#[repr(C)]
pub struct Object {
    pub header: Header,
    /// The named properties that do not fit inline.
    pub slots: GcCell<Gc<Values>>,
    /// Dense elements are writable, enumerable and configurable, and there are only holes past an
    /// array's length. Sparse elements look like dense ones of capacity 0.
    pub elements: GcCell<Gc<Values>>,
}

// SAFETY: all these kinds start with an `Object`.
unsafe impl CellType for Object {
    #[inline]
    fn matches(cell: Gc<Header>) -> bool {
        cell.kind >= CellKind::Object
    }
}

// SAFETY: the shape and every slot are traced. A store of a shape goes through `set_shape`.
unsafe impl Trace for Object {
    #[inline(always)]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        let Object {
            header,
            slots,
            elements,
        } = self;
        let shape = tracer.shape(ShapeId(header.word.get()));
        tracer.storage(slots.get());
        tracer.storage(elements.get());
        // SAFETY: only an object in the heap is traced.
        let object = unsafe { Gc::<Object>::from_address(std::ptr::from_ref(self) as usize) };
        object.inline_slots(shape.inline_capacity()).trace(tracer);
    }
}

/// Lets a pointer to a particular kind of object be used as one to an object.
macro_rules! object_type {
    ($type:ty, $kind:pat) => {
        $crate::heap::cell_type!($type, $kind);

        impl $crate::heap::Gc<$type> {
            #[inline]
            #[allow(unsafe_code)]
            pub fn object(self) -> $crate::heap::Gc<$crate::object::Object> {
                // SAFETY: the type starts with an `Object`.
                unsafe { $crate::heap::Gc::from_address(self.address()) }
            }
        }
    };
}
pub(crate) use object_type;

impl Object {
    /// Its first properties are made when it is first looked at.
    pub const LAZY: u8 = 1;
    pub const CONSTRUCTOR: u8 = 2;
    pub(super) const LENGTH_IS_READ_ONLY: u8 = 4;

    /// The inline slots of an object whose size nothing predicts.
    pub const DEFAULT_INLINE_CAPACITY: u8 = 4;

    /// `{}`
    #[inline]
    pub fn new(vm: &mut Vm) -> Gc<Object> {
        let shape = vm.common_shape(crate::realm::CommonShape::Object);
        Object::with_shape(vm, shape)
    }

    /// [OrdinaryObjectCreate](https://tc39.es/ecma262/#sec-ordinaryobjectcreate)
    #[inline]
    pub fn with_prototype(vm: &mut Vm, prototype: Option<Gc<Object>>) -> Gc<Object> {
        let shape = vm.root_shape(prototype, Class::Plain, Object::DEFAULT_INLINE_CAPACITY);
        Object::with_shape(vm, shape)
    }

    /// The caller fills in the properties that `shape` has.
    #[inline]
    pub fn with_shape(vm: &mut Vm, shape: Managed<Shape>) -> Gc<Object> {
        let object = Object::base(vm, CellKind::Object, shape.id, 0);
        vm.allocate(object, shape.inline_capacity() * size_of::<Value>())
    }

    /// An object with one value for each property of `shape`, which holds them all inline.
    #[inline(always)]
    pub fn with_values(vm: &mut Vm, shape: Managed<Shape>, values: &[Value]) -> Gc<Object> {
        let object = Object::with_shape(vm, shape);
        let slots = &object.inline_slots(shape.inline_capacity())[..values.len()];
        for (slot, &value) in slots.iter().zip(values) {
            slot.init(object, value);
        }
        object
    }

    #[inline]
    pub(crate) fn base(vm: &Vm, kind: CellKind, shape: ShapeId, flags: u8) -> Object {
        let empty = vm.empty_values();
        Object {
            header: Header::new(kind, shape.0, flags),
            slots: GcCell::new(empty),
            elements: GcCell::new(empty),
        }
    }

    #[inline]
    pub fn shape_id(&self) -> ShapeId {
        ShapeId(self.header.word.get())
    }

    #[inline]
    pub fn shape(&self, vm: &Vm) -> Managed<Shape> {
        vm.shape(self.shape_id())
    }

    /// Callable, and neither bound nor a proxy.
    pub fn is_plain_function(&self) -> bool {
        matches!(
            self.header.kind,
            CellKind::Closure | CellKind::NativeFunction
        )
    }

    #[inline]
    pub fn is_constructor(&self) -> bool {
        self.header.kind >= CellKind::Closure && self.header.has_flag(Object::CONSTRUCTOR)
    }
}

impl Gc<Object> {
    #[inline]
    pub fn as_array(self) -> Option<Gc<Array>> {
        self.cast()
    }

    /// `capacity` must come from the object's shape.
    #[inline]
    fn inline_slots(&self, capacity: usize) -> &[GcCell<Value>] {
        // SAFETY: an object is allocated with at least the inline capacity of any shape that it
        // will have.
        unsafe {
            std::slice::from_raw_parts((self.address() + size_of::<Object>()) as *const _, capacity)
        }
    }

    /// A copy, if this is an object that a literal could have made: it has nothing but ordinary
    /// named properties.
    #[inline]
    pub(crate) fn copy_with_same_shape(self, vm: &mut Vm) -> Option<Gc<Object>> {
        let shape = self.shape(vm);
        let is_copyable = shape.is_literal_like && !self.may_have_elements();
        is_copyable.then(|| self.copy_slots(vm, shape))
    }

    /// A new plain object of `shape` with the values of this one, whose inline capacity it has.
    #[inline(always)]
    pub(super) fn copy_slots(self, vm: &mut Vm, shape: Managed<Shape>) -> Gc<Object> {
        debug_assert_eq!(shape.inline_capacity(), self.shape(vm).inline_capacity());
        let slots = self.slots.get();
        let slots = if slots.capacity() == 0 {
            slots
        } else {
            slots.resized(vm, slots.capacity())
        };
        let copy = Object::with_shape(vm, shape);
        let capacity = shape.inline_capacity();
        for (to, from) in zip(copy.inline_slots(capacity), self.inline_slots(capacity)) {
            to.init(copy, from.get());
        }
        copy.slots.init(copy, slots);
        copy
    }

    #[inline]
    pub(crate) fn set_shape(self, vm: &mut Vm, shape: ShapeId) {
        // SAFETY: both wrappers are transparent, and the word of an object is the id of its shape.
        let field = unsafe { &*std::ptr::from_ref(&self.header.word).cast::<GcCell<ShapeId>>() };
        field.set(vm, self, shape);
    }

    pub(super) fn set_sparse_elements(self, vm: &mut Vm, sparse: Managed<Sparse>) {
        // SAFETY: the word of a boxed cell is 0, so as `Values` it has no capacity and only its
        // header is read.
        let elements = unsafe { Gc::from_address(sparse.address()) };
        self.elements.set(vm, self, elements);
    }

    /// `location` must come from the object's shape.
    #[inline]
    pub fn load(self, location: Location) -> Value {
        let stored = match location {
            Location::Inline(index) => self.inline_slots(index as usize + 1)[index as usize].get(),
            Location::Overflow(index) => self.slots.get().get(index as usize),
        };
        stored.canonical()
    }

    #[inline]
    pub fn store(self, vm: &mut Vm, location: Location, value: Value) {
        match location {
            Location::Inline(index) => {
                self.inline_slots(index as usize + 1)[index as usize].set(vm, self, value);
            }
            Location::Overflow(index) => self.slots.get().set(vm, index as usize, value),
        }
    }

    /// Makes sure that `location` exists.
    #[inline]
    pub(crate) fn reserve(self, vm: &mut Vm, location: Location) {
        if let Some(index) = self.missing_slot(location) {
            self.grow_slots(vm, index);
        }
    }

    /// Adds the property that `shape` has beyond the object's own shape.
    #[inline]
    pub(crate) fn extend(self, vm: &mut Vm, shape: ShapeId, location: Location, value: Value) {
        if let Some(index) = self.missing_slot(location) {
            // The id may have come from the shared cache, which keeps nothing alive.
            let cell = vm.shape(shape);
            self.grow_slots(vm, index);
            std::hint::black_box(cell);
        }
        self.set_shape(vm, shape);
        self.store(vm, location, value);
    }

    /// The index of `location`, if it is beyond the overflow slots.
    #[inline]
    fn missing_slot(self, location: Location) -> Option<usize> {
        match location {
            Location::Overflow(index) if index as usize >= self.slots.get().capacity() => {
                Some(index as usize)
            }
            _ => None,
        }
    }

    pub(crate) fn grow_slots(self, vm: &mut Vm, index: usize) {
        let capacity = Values::round_up((index * 2).max(4));
        let old = self.slots.get();
        let values = old.cells().iter().map(GcCell::get);
        let slots = Values::collect(vm, capacity, ElementKind::Generic, values);
        self.slots.set(vm, self, slots);
    }
}
