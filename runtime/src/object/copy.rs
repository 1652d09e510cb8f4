//! Copying the properties of one object to another, for a spread, a rest pattern or
//! `Object.assign`.
//!
//! Between two shared shapes, such a copy always does the same: it moves some slots, and gives the
//! target another shape. A [`CopyPlan`] records that, and a small cache keeps the recent plans.

use std::rc::Rc;

use super::table::{Entry, History};
use super::{Attributes, Class, Location, Object, PropertyKey, Shape, Watch};
use crate::feedback::{AccessMode, Handler, resolve};
use crate::heap::{CellKind, Gc, Managed, trace_fields};
use crate::library::Intrinsic;
use crate::{JsResult, Value, Vm};

const CACHED_PLANS: usize = 256;
/// A smaller dictionary is copied key by key, which gives the copy a shared shape.
const MIN_CLONED_PROPERTIES: usize = 128;

/// A direct-mapped cache. Each full collection empties it, so that its shapes can die.
#[derive(Default)]
pub(crate) struct CopyPlans(Vec<Option<Managed<CopyPlan>>>);

trace_fields!(CopyPlans { 0 });

struct CopyPlan {
    target: Managed<Shape>,
    source: Managed<Shape>,
    mode: AccessMode,
    excluded: Vec<Value>,
    /// The target's shape afterwards, or `None` if moving slots does not make this copy.
    result: Option<Managed<Shape>>,
    /// From the source to the target.
    moves: Vec<(Location, Location)>,
    /// It fires when the target may have come to inherit a setter, or a read-only property.
    watch: Rc<Watch>,
}

trace_fields! {
    CopyPlan { target, source, excluded, result }
    no_cells { mode, moves, watch }
    external_bytes: |plan| plan.moves.capacity() * size_of::<(Location, Location)>()
}

impl Gc<Object> {
    /// Defines or assigns the enumerable properties of `source`, but for the keys in `excluded`, if
    /// the two shapes show that no JavaScript would run. Otherwise it does nothing, and says so.
    #[inline]
    pub fn copy_by_shape(
        self,
        vm: &mut Vm,
        source: Gc<Object>,
        mode: AccessMode,
        excluded: &[Value],
    ) -> bool {
        let are_plain =
            self.header.kind == CellKind::Object && source.header.kind == CellKind::Object;
        if !are_plain || source.may_have_elements() {
            return false;
        }
        let Some(plan) = vm.copy_plan(self.shape(vm), source.shape(vm), mode, excluded) else {
            return false;
        };
        let Some(result) = plan.result else {
            return false;
        };
        if let Some(last) = result.slot_count().checked_sub(1) {
            self.reserve(vm, result.location(last));
        }
        self.set_shape(vm, result.id);
        for &(from, to) in &plan.moves {
            self.store(vm, to, source.load(from));
        }
        true
    }

    /// `{ ...self }`, if this is a table whose storage can be copied whole: it has many names, or
    /// dense elements.
    pub(crate) fn copy_table(self, vm: &mut Vm) -> JsResult<Option<Gc<Object>>> {
        let shape = self.shape(vm);
        let has_copyable_names = shape.is_literal_like || shape.is_large_plain_dictionary();
        if !has_copyable_names || self.sparse().is_some() {
            return Ok(None);
        }
        let elements = self.elements.get();
        let words = elements.capacity() + self.slots.get().capacity();
        vm.check_allocation(words * size_of::<Value>() + shape.table.borrow().bytes())?;

        let copy = if shape.is_literal_like {
            self.copy_slots(vm, shape)
        } else {
            self.copy_dictionary(vm, shape)
        };
        if elements.capacity() > 0 {
            let elements = elements.resized(vm, elements.capacity());
            copy.elements.set(vm, copy, elements);
        }
        Ok(Some(copy))
    }

    fn copy_dictionary(self, vm: &mut Vm, shape: Managed<Shape>) -> Gc<Object> {
        let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        let root = vm.root_shape(Some(prototype), Class::Plain, shape.inline_capacity() as u8);
        let copy = self.copy_slots(vm, root);
        let unique = copy.make_unique(vm);
        let table = shape.table.borrow().clone();
        vm.heap.note_external_bytes(table.bytes());
        *unique.table.borrow_mut(vm, unique) = table;
        copy
    }
}

impl Shape {
    fn is_large_plain_dictionary(&self) -> bool {
        let is_plain = |entry: &Entry| {
            let is_deferred = matches!(entry.history, History::Deferred(_));
            entry.attributes == Attributes::ALL && !is_deferred && !entry.key.is_private()
        };
        let table = self.table.borrow();
        self.is_unique()
            && self.class == Class::Plain
            && table.entries.len() - table.deleted > MIN_CLONED_PROPERTIES
            && table.entries.iter().all(is_plain)
    }
}

impl Vm {
    #[inline]
    fn copy_plan(
        &mut self,
        target: Managed<Shape>,
        source: Managed<Shape>,
        mode: AccessMode,
        excluded: &[Value],
    ) -> Option<Managed<CopyPlan>> {
        let mut hash = target.id.0 as usize * 31 + source.id.0 as usize;
        for key in excluded {
            hash = hash.wrapping_mul(7) ^ (key.bits() >> 3) as usize;
        }
        let index = hash % CACHED_PLANS;
        if let Some(&Some(plan)) = self.object_caches.copy_plans.0.get(index)
            && (plan.target, plan.source, plan.mode) == (target, source, mode)
            && plan.excluded == excluded
            && plan.watch.holds()
        {
            return Some(plan);
        }

        let is_comparable = |&key: &Value| PropertyKey::for_lookup(key).is_some();
        if target.is_unique() || source.is_unique() || !excluded.iter().all(is_comparable) {
            return None;
        }
        let plan = CopyPlan::new(self, target, source, mode, excluded);
        let cache = &mut self.object_caches.copy_plans.0;
        cache.resize(CACHED_PLANS, None);
        cache[index] = Some(plan);
        Some(plan)
    }
}

impl CopyPlan {
    #[cold]
    fn new(
        vm: &mut Vm,
        target: Managed<Shape>,
        source: Managed<Shape>,
        mode: AccessMode,
        excluded: &[Value],
    ) -> Managed<CopyPlan> {
        let mut plan = CopyPlan {
            target,
            source,
            mode,
            excluded: excluded.to_vec(),
            result: None,
            moves: Vec::with_capacity(source.slot_count()),
            watch: Watch::new(),
        };
        plan.result = vm.without_collecting(|vm| plan.find_moves(vm));
        vm.manage(plan)
    }

    /// Fills in `moves` and `watch`, and returns the shape that the target ends up with.
    fn find_moves(&mut self, vm: &mut Vm) -> Option<Managed<Shape>> {
        let source = self.source;
        let properties = (0..source.slot_count()).map(|index| source.property_at(index));
        let names = properties
            .clone()
            .filter(|(key, ..)| key.as_name().is_some());
        let symbols = properties.filter(|(key, ..)| key.as_name().is_none() && !key.is_private());

        let mut shape = self.target;
        for (key, attributes, from) in names.chain(symbols) {
            if !attributes.contains(Attributes::ENUMERABLE) || self.excluded.contains(&key.into()) {
                continue;
            }
            if attributes.contains(Attributes::ACCESSOR) {
                return None;
            }
            let resolution = resolve(vm, shape, key, self.mode)?;
            match resolution.handler {
                Handler::Field(to) => self.moves.push((from, to)),
                Handler::Add(to, next) => {
                    self.moves.push((from, to));
                    shape = vm.shape(next);
                }
                _ => return None,
            }
            if let Some(watch) = resolution.watch {
                watch.add_dependent(&self.watch);
            }
        }
        Some(shape)
    }
}

impl Object {
    /// A plain object of these properties, of which a later one replaces an earlier one of its key.
    pub fn from_entries(
        vm: &mut Vm,
        inline_capacity: u8,
        keys: &[PropertyKey],
        values: &[Value],
    ) -> JsResult<Gc<Object>> {
        let prototype = vm.intrinsic(Intrinsic::ObjectPrototype);
        let mut shape = vm.root_shape(Some(prototype), Class::Plain, inline_capacity);
        let mut count = 0;
        for &key in keys.iter().take(inline_capacity.into()) {
            let Some(next) = shape.known_extension(key, Attributes::ALL) else {
                break;
            };
            shape = next;
            count += 1;
        }
        let object = Object::with_values(vm, shape, &values[..count]);
        for (&key, &value) in keys.iter().zip(values).skip(count) {
            vm.poll()?;
            object.create_data_property(vm, key, value)?;
        }
        Ok(object)
    }
}
