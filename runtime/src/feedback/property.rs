//! Inline caches for named properties.
//!
//! A slot maps each shape that it has seen to the [`Handler`] that [`resolve`] gave for it. An
//! access looks in three places, in this order:
//!
//! 1. `field`, the last shape for which the property was a field of the receiver;
//! 2. `entries`, whose handlers are good until their watches fire;
//! 3. `resolve`, whose answer becomes an entry.
//!
//! With too many shapes the slot is *megamorphic*: it forgets them, and uses the shared cache.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};

use smallvec::SmallVec;

use super::accessor::AccessorTargets;
use super::{AccessMode, Callee, Crowd, Handler, Query, Resolution, resolve};
use crate::function;
use crate::heap::{Gc, GcOnceCell, Trace, Tracer};
use crate::object::{Array, Attributes, Location, Object, Property, PropertyKey, ShapeId};
use crate::tuning::feedback::MAX_SHAPES;
use crate::{JsResult, Value, Vm};

const NO_FIELD: (ShapeId, Location) = (ShapeId::NONE, Location::Inline(0));

pub struct PropertySlot {
    /// The commonest case, an own field, to be tested before all else.
    field: Cell<(ShapeId, Location)>,
    pub key: PropertyKey,
    pub mode: AccessMode,
    is_megamorphic: Cell<bool>,
    /// A read has needed more than [`Vm::look_up`] does.
    has_read_otherwise: Cell<bool>,
    /// Each shape that has been seen, even one that does not decide the access.
    entries: RefCell<SmallVec<[CacheEntry; 1]>>,
    /// What [`Handler::OwnAccessor`] has led to.
    accessors: GcOnceCell<Box<AccessorTargets>>,
    crowd: OnceCell<Box<RefCell<Crowd>>>,
}

struct CacheEntry {
    shape: ShapeId,
    /// None if the shape does not decide the access.
    resolution: Option<Resolution>,
}

impl CacheEntry {
    #[inline(always)]
    fn valid_handler(&self) -> Option<Handler> {
        self.resolution.as_ref()?.valid_handler()
    }
}

impl Default for PropertySlot {
    fn default() -> PropertySlot {
        PropertySlot::new(PropertyKey::NONE, AccessMode::Get)
    }
}

// SAFETY: all that will be read again is traced. `remember` promotes what goes into `entries`, and
// with that the shape in `field`. The crowd promotes its own.
unsafe impl Trace for PropertySlot {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        let PropertySlot {
            field,
            key,
            entries,
            accessors,
            crowd,
            mode: _,
            is_megamorphic: _,
            has_read_otherwise: _,
        } = self;
        key.trace(tracer);
        field.get().trace(tracer);
        accessors.trace(tracer);
        if let Some(crowd) = crowd.get() {
            crowd.borrow().shapes.trace(tracer);
        }
        for entry in entries.borrow().iter() {
            entry.shape.trace(tracer);
            // A handler whose watch has fired is never read again, and may hold a value that the
            // script has dropped.
            entry.valid_handler().trace(tracer);
        }
    }
}

/// A [`PropertySlot`] for a key that is not known until the access runs.
#[derive(Default)]
pub(super) struct LazyPropertySlot(OnceCell<Box<PropertySlot>>);

impl LazyPropertySlot {
    pub fn get(&self) -> Option<&PropertySlot> {
        self.0.get().map(Box::as_ref)
    }

    /// The slot, which is for `key` if this is the first call.
    #[inline]
    pub fn get_or_make(&self, vm: &mut Vm, key: PropertyKey, mode: AccessMode) -> &PropertySlot {
        self.0.get_or_init(|| {
            vm.heap.promote(key);
            Box::new(PropertySlot::new(key, mode))
        })
    }
}

// SAFETY: the slot is traced, and its key is promoted when it is made.
unsafe impl Trace for LazyPropertySlot {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        if let Some(slot) = self.get() {
            slot.trace(tracer);
        }
    }
}

/// The shape that stands for `value` in caches: none for `undefined` and `null`.
#[inline]
pub fn shape_of(value: Value) -> ShapeId {
    match value.as_cell() {
        Some(cell) => ShapeId(cell.word.get()),
        None if value.is_number() => ShapeId::NUMBER,
        None if value.as_bool().is_some() => ShapeId::BOOLEAN,
        None => ShapeId::NONE,
    }
}

impl PropertySlot {
    pub(super) fn new(key: PropertyKey, mode: AccessMode) -> PropertySlot {
        PropertySlot {
            field: Cell::new(NO_FIELD),
            key,
            mode,
            is_megamorphic: Cell::new(false),
            has_read_otherwise: Cell::new(false),
            entries: RefCell::default(),
            accessors: GcOnceCell::default(),
            crowd: OnceCell::new(),
        }
    }

    pub fn has_run(&self) -> bool {
        self.is_megamorphic.get() || !self.entries.borrow().is_empty()
    }

    /// Whether it has seen too many shapes, but has only ever found data or nothing.
    pub fn only_looks_up(&self) -> bool {
        self.is_megamorphic.get() && !self.has_read_otherwise.get()
    }

    /// In the order in which they were first seen. None if there were too many.
    // Untraced: only the compiler asks, while nothing is collected.
    pub fn shapes(&self) -> Option<Vec<ShapeId>> {
        if self.is_megamorphic.get() {
            return None;
        }
        let entries = self.entries.borrow();
        Some(entries.iter().map(|entry| entry.shape).collect())
    }

    /// The getters or setters that receivers have had in their own slot at `location`, with
    /// `undefined` for a missing one. None if there were too many.
    // Untraced: only the compiler asks, while nothing is collected.
    pub fn own_accessors(&self, location: Location) -> Option<Vec<Callee>> {
        match self.accessors.get() {
            Some(accessors) => accessors.at(location),
            None => Some(Vec::new()),
        }
    }

    /// How many ways an access would have to tell apart. Shapes that have the property in one place
    /// count once.
    pub(super) fn variety(&self) -> usize {
        if self.is_megamorphic.get() {
            return usize::MAX;
        }
        let entries = self.entries.borrow();
        let mut count = 0;
        for (index, entry) in entries.iter().enumerate() {
            let is_alike = |earlier: &CacheEntry| earlier.valid_handler() == entry.valid_handler();
            if !entries[..index].iter().any(is_alike) {
                count += 1;
            }
        }
        let functions = self.accessors.get().map_or(0, |it| it.variety());
        count.max(functions)
    }

    /// The object and the location, if `value` is of the commonest case.
    #[inline(always)]
    pub(crate) fn own_field(&self, value: Value) -> Option<(Gc<Object>, Location)> {
        let (shape, location) = self.field.get();
        let object = value.as_object()?;
        (object.shape_id() == shape).then_some((object, location))
    }

    /// The value, if the cache knows a way to it that runs nothing.
    #[inline(always)]
    pub(crate) fn quick_get(&self, target: Value) -> Option<Value> {
        if let Some((object, location)) = self.own_field(target) {
            return Some(object.load(location));
        }
        let shape = ShapeId(target.as_cell()?.word.get());
        read_by_handler(self.cached(shape)?, target)
    }

    /// Reads the property of `target`, with `receiver` for a getter.
    #[inline(never)]
    pub fn get(&self, vm: &mut Vm, target: Value, receiver: Value) -> JsResult<Value> {
        if self.is_megamorphic.get() {
            self.add_to_crowd(vm, target);
            match vm.look_up(Query::Named, target, self.key.into()) {
                Some(value) => return Ok(value),
                None => self.has_read_otherwise.set(true),
            }
        }
        self.get_by_cache(vm, target, receiver)
    }

    #[inline(never)]
    fn get_by_cache(&self, vm: &mut Vm, target: Value, receiver: Value) -> JsResult<Value> {
        let handler = self.handler(vm, target);
        if let Some(Handler::Getter(_) | Handler::OwnAccessor(_)) = handler {
            self.has_read_otherwise.set(true);
        }
        if let Some(Handler::OwnAccessor(location)) = handler {
            self.record_accessor(vm, target, location);
        }
        vm.get_by_handler(handler, target, self.key, receiver)
    }

    /// Assigns or defines the property.
    #[inline(never)]
    pub fn put(&self, vm: &mut Vm, target: Value, value: Value) -> JsResult<()> {
        vm.note_stored_value(self.key, value);
        let handler = self.handler(vm, target);
        if let Some(Handler::OwnAccessor(location)) = handler {
            self.record_accessor(vm, target, location);
        }
        vm.put_by_handler(handler, target, self.key, value, self.mode)
    }

    fn record_accessor(&self, vm: &mut Vm, target: Value, location: Location) {
        if self.is_megamorphic.get() {
            return;
        }
        let accessor = own_accessor(target, location);
        let function = match self.mode {
            AccessMode::Get => accessor.getter(),
            AccessMode::Set { .. } | AccessMode::Define => accessor.setter(),
        };
        self.accessors
            .get_or_default()
            .record(vm, location, function);
    }

    #[inline(always)]
    pub(super) fn cached(&self, shape: ShapeId) -> Option<Handler> {
        let entries = self.entries.borrow();
        let entry = entries.iter().find(|entry| entry.shape == shape)?;
        entry.valid_handler()
    }

    #[inline(always)]
    fn handler(&self, vm: &mut Vm, target: Value) -> Option<Handler> {
        if self.is_megamorphic.get() {
            self.add_to_crowd(vm, target);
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

    /// Adds or replaces the entry for `shape`.
    pub(super) fn remember(&self, vm: &mut Vm, shape: ShapeId, resolution: Option<Resolution>) {
        if let Some(resolution) = &resolution {
            resolution.handler.promote(vm);
        }
        if shape != ShapeId::NONE {
            vm.heap.promote(vm.shapes.get(shape));
        }

        let mut entries = self.entries.borrow_mut();
        if let Some(entry) = entries.iter_mut().find(|entry| entry.shape == shape) {
            entry.resolution = resolution;
            return;
        }
        entries
            .retain(|entry| entry.shape == ShapeId::NONE || !vm.shape(entry.shape).is_obsolete());
        entries.push(CacheEntry { shape, resolution });
        if entries.len() > MAX_SHAPES {
            if vm.diagnoses {
                let mut crowd = self.crowd.get_or_init(Box::default).borrow_mut();
                for entry in entries.iter() {
                    crowd.add(vm, entry.shape);
                }
            }
            drop(entries);
            self.give_up();
        }
    }

    /// None unless it has seen too many shapes, in an engine that diagnoses.
    pub fn crowd(&self) -> Option<Crowd> {
        Some(self.crowd.get()?.borrow().clone())
    }

    #[inline]
    fn add_to_crowd(&self, vm: &mut Vm, target: Value) {
        if let Some(crowd) = self.crowd.get() {
            crowd.borrow_mut().add_shape_of(vm, target);
        }
    }

    /// Makes the slot megamorphic. It forgets its shapes, because that of a dictionary would keep
    /// the dictionary alive, with all that it holds.
    pub(super) fn give_up(&self) {
        self.is_megamorphic.set(true);
        self.field.set(NO_FIELD);
        self.entries.take();
    }
}

/// None if the handler does not just read.
#[inline(always)]
pub(super) fn read_by_handler(handler: Handler, target: Value) -> Option<Value> {
    match handler {
        Handler::Constant(value) => Some(value),
        Handler::Field(location) => Some(target.as_object()?.load(location)),
        Handler::HolderField(holder, location) => Some(holder.load(location)),
        Handler::ArrayLength => Some(target.cast::<Array>()?.length.get().into()),
        Handler::StringLength => Some(Value::int(target.as_string()?.length as i32)),
        Handler::Getter(_) | Handler::Setter(_) | Handler::OwnAccessor(_) | Handler::Add(..) => {
            None
        }
    }
}

/// The accessor that [`Handler::OwnAccessor`] points to.
#[inline]
fn own_accessor(target: Value, location: Location) -> Property {
    let object = target.as_object().expect("only objects have own slots");
    Property {
        value: object.load(location),
        attributes: Attributes::ACCESSOR,
    }
}

impl Vm {
    pub(super) fn resolve_for(
        &mut self,
        target: Value,
        key: PropertyKey,
        mode: AccessMode,
    ) -> (ShapeId, Option<Resolution>) {
        // A function keeps its shared shape for as long as only inherited keys are read.
        if let Some(object) = target.as_object()
            && (mode != AccessMode::Get || function::is_own_key(self, key))
        {
            object.materialize(self);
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
        if let Some(Handler::OwnAccessor(location)) = handler {
            return match own_accessor(target, location).getter() {
                Value::UNDEFINED => Ok(Value::UNDEFINED),
                getter => self.call(getter, receiver, &[]),
            };
        }
        match handler.and_then(|handler| read_by_handler(handler, target)) {
            Some(value) => Ok(value),
            None => self.get_value(target, key, receiver),
        }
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
            (Some(Handler::Setter(setter)), _) => {
                self.call(setter, target, &[value])?;
            }
            (Some(Handler::OwnAccessor(location)), _) => {
                let setter = own_accessor(target, location).setter();
                if setter.is_undefined() {
                    // Strict code throws.
                    return self.put_value(target, key, value, mode);
                }
                self.call(setter, target, &[value])?;
            }
            _ => self.put_value(target, key, value, mode)?,
        }
        Ok(())
    }
}
