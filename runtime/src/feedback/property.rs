//! Inline caches for named properties.

use std::cell::{Cell, RefCell};

use smallvec::SmallVec;

use super::{AccessMode, Handler, Resolution, resolve};
use crate::function;
use crate::heap::{Gc, Trace, Tracer};
use crate::object::{Array, Location, Object, PropertyKey, ShapeId};
use crate::tuning::feedback::MAX_SHAPES;
use crate::{JsResult, Value, Vm};

const NO_FIELD: (ShapeId, Location) = (ShapeId::NONE, Location::Inline(0));

pub struct PropertySlot {
    /// The commonest case, an own field, to be tested before all else.
    field: Cell<(ShapeId, Location)>,
    pub key: PropertyKey,
    pub mode: AccessMode,
    is_megamorphic: Cell<bool>,
    /// Each shape that has been seen, even one that does not decide the access.
    entries: RefCell<SmallVec<[CacheEntry; 1]>>,
}

type CacheEntry = (ShapeId, Option<Resolution>);

impl Default for PropertySlot {
    fn default() -> PropertySlot {
        PropertySlot::new(PropertyKey::NONE, AccessMode::Get)
    }
}

impl Trace for PropertySlot {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        (self.key, self.field.get().0).trace(tracer);
        for (shape, resolution) in self.entries.borrow().iter() {
            // A handler whose watch has fired is never read again, and may hold a value that the
            // script has dropped.
            (
                *shape,
                resolution.as_ref().and_then(Resolution::valid_handler),
            )
                .trace(tracer);
        }
    }
}

/// The shape that stands for `value` in caches: none for `undefined` and `null`.
#[inline]
pub fn shape_of(value: Value) -> ShapeId {
    match value.as_cell() {
        Some(cell) => ShapeId(cell.word.get()),
        None if value.is_number() => ShapeId::NUMBER,
        None => value.as_bool().map_or(ShapeId::NONE, |_| ShapeId::BOOLEAN),
    }
}

impl PropertySlot {
    pub(super) fn new(key: PropertyKey, mode: AccessMode) -> PropertySlot {
        PropertySlot {
            field: Cell::new(NO_FIELD),
            key,
            mode,
            is_megamorphic: Cell::new(false),
            entries: RefCell::default(),
        }
    }

    pub fn has_run(&self) -> bool {
        self.is_megamorphic.get() || !self.entries.borrow().is_empty()
    }

    /// In the order in which they were first seen. None if there were too many.
    pub fn shapes(&self) -> Option<Vec<ShapeId>> {
        (!self.is_megamorphic.get()).then(|| {
            self.entries
                .borrow()
                .iter()
                .map(|&(shape, _)| shape)
                .collect()
        })
    }

    /// How many ways an access would have to tell apart. Shapes that have the property in one place
    /// count once.
    pub(super) fn variety(&self) -> usize {
        let entries = self.entries.borrow();
        let handler = |index: usize| {
            entries[index]
                .1
                .as_ref()
                .and_then(Resolution::valid_handler)
        };
        let is_new = |&index: &usize| (0..index).all(|earlier| handler(earlier) != handler(index));
        if self.is_megamorphic.get() {
            usize::MAX
        } else {
            (0..entries.len()).filter(is_new).count()
        }
    }

    /// The object and the location, if `value` is of the commonest case.
    #[inline(always)]
    pub(crate) fn own_field(&self, value: Value) -> Option<(Gc<Object>, Location)> {
        let (shape, location) = self.field.get();
        value
            .as_object()
            .filter(|object| object.shape_id() == shape)
            .map(|object| (object, location))
    }

    /// The value, if the cache knows a way to it that runs nothing.
    #[inline(always)]
    pub(crate) fn quick_get(&self, target: Value) -> Option<Value> {
        if let Some((object, location)) = self.own_field(target) {
            return Some(object.load(location));
        }
        read_by_handler(self.cached(ShapeId(target.as_cell()?.word.get()))?, target)
    }

    /// Reads the property of `target`, with `receiver` for a getter.
    #[inline(never)]
    pub fn get(&self, vm: &mut Vm, target: Value, receiver: Value) -> JsResult<Value> {
        let handler = self.handler(vm, target);
        vm.get_by_handler(handler, target, self.key, receiver)
    }

    /// Assigns or defines the property.
    #[inline(never)]
    pub fn put(&self, vm: &mut Vm, target: Value, value: Value) -> JsResult<()> {
        let handler = self.handler(vm, target);
        vm.put_by_handler(handler, target, self.key, value, self.mode)
    }

    #[inline(always)]
    pub(super) fn cached(&self, shape: ShapeId) -> Option<Handler> {
        self.entries
            .borrow()
            .iter()
            .find(|entry| entry.0 == shape)?
            .1
            .as_ref()?
            .valid_handler()
    }

    #[inline(always)]
    fn handler(&self, vm: &mut Vm, target: Value) -> Option<Handler> {
        if self.is_megamorphic.get() {
            return vm.shared_handler(target, self.key, self.mode);
        }
        self.cached(shape_of(target))
            .or_else(|| self.learn(vm, target))
    }

    #[inline(never)]
    fn learn(&self, vm: &mut Vm, target: Value) -> Option<Handler> {
        let (shape, resolution) = vm.resolve_for(target, self.key, self.mode);
        let handler = resolution.as_ref().map(|resolution| resolution.handler);
        if let Some(Handler::Field(location)) = handler {
            self.field.set((shape, location));
        }
        self.remember(vm, shape, resolution);
        handler
    }

    pub(super) fn remember(&self, vm: &mut Vm, shape: ShapeId, resolution: Option<Resolution>) {
        match resolution.as_ref().map(|resolution| resolution.handler) {
            Some(Handler::Constant(value) | Handler::Getter(value) | Handler::Setter(value)) => {
                vm.heap.promote(value)
            }
            Some(Handler::HolderField(holder, _)) => vm.heap.promote(holder),
            _ => {}
        }
        if shape != ShapeId::NONE {
            vm.heap.promote(vm.shapes.get(shape));
        }
        let mut entries = self.entries.borrow_mut();
        if let Some(entry) = entries.iter_mut().find(|entry| entry.0 == shape) {
            entry.1 = resolution;
            return;
        }
        entries.retain(|entry| entry.0 == ShapeId::NONE || !vm.shape(entry.0).is_obsolete());
        entries.push((shape, resolution));
        if entries.len() > MAX_SHAPES {
            drop(entries);
            self.give_up();
        }
    }

    /// Leaves all to the shared cache. The shape of a dictionary would keep it alive, and all that
    /// it holds.
    pub(super) fn give_up(&self) {
        self.is_megamorphic.set(true);
        self.field.set(NO_FIELD);
        self.entries.take();
    }
}

#[inline(always)]
fn read_by_handler(handler: Handler, target: Value) -> Option<Value> {
    match handler {
        Handler::Constant(value) => Some(value),
        Handler::Field(location) => target.as_object().map(|object| object.load(location)),
        Handler::HolderField(holder, location) => Some(holder.load(location)),
        Handler::ArrayLength => target
            .cast::<Array>()
            .map(|array| array.length.get().into()),
        Handler::StringLength => target
            .as_string()
            .map(|string| Value::int(string.length as i32)),
        Handler::Getter(_) | Handler::Setter(_) | Handler::Add(..) => None,
    }
}

impl Vm {
    pub(super) fn resolve_for(
        &mut self,
        target: Value,
        key: PropertyKey,
        mode: AccessMode,
    ) -> (ShapeId, Option<Resolution>) {
        if let Some(function) = target
            .as_object()
            .filter(|_| mode != AccessMode::Get || function::is_own_key(self, key))
        {
            function.materialize(self);
        }
        match shape_of(target) {
            ShapeId::NONE => (ShapeId::NONE, None),
            shape => (shape, resolve(self, self.shape(shape), key, mode)),
        }
    }

    #[inline(always)]
    pub(crate) fn get_by_handler(
        &mut self,
        handler: Option<Handler>,
        target: Value,
        key: PropertyKey,
        receiver: Value,
    ) -> JsResult<Value> {
        if let Some(Handler::Getter(getter)) = handler {
            return self.call(getter, receiver, &[]);
        }
        let value = handler.and_then(|handler| read_by_handler(handler, target));
        value.map_or_else(|| self.get_value(target, key, receiver), Ok)
    }

    #[inline(always)]
    pub(super) fn put_by_handler(
        &mut self,
        handler: Option<Handler>,
        target: Value,
        key: PropertyKey,
        value: Value,
        mode: AccessMode,
    ) -> JsResult<()> {
        match (handler, target.as_object()) {
            (Some(Handler::Field(location)), Some(object)) => object.store(self, location, value),
            (Some(Handler::Add(location, shape)), Some(object)) => {
                object.extend(self, shape, location, value)
            }
            (Some(Handler::Setter(setter)), _) => _ = self.call(setter, target, &[value])?,
            _ => self.put_value(target, key, value, mode)?,
        }
        Ok(())
    }
}
