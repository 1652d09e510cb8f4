//! Accesses with computed keys, such as `a[i]`.
//!
//! The slot performs the access, and adds a bit to its [`Seen`] for the way that it went. The graph
//! builder compiles just the ways whose bits are set. A site that always has the same name for its
//! key is really a property access, and keeps a [`PropertySlot`] for that name.

use std::cell::Cell;
use std::ops::BitOr;

use super::property::LazyPropertySlot;
use super::{AccessMode, PropertySlot, Query};
use crate::heap::{ElementKind, Gc, Values, trace_fields};
use crate::object::{Array, ElementType, Object, PropertyKey, TypedArray};
use crate::realm::CommonShape;
use crate::string::JsString;
use crate::{JsResult, Value, Vm};

/// The kinds of access that a site has made.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Seen(u32);

impl Seen {
    pub const NOTHING: Seen = Seen(0);
    /// An element that was there, in dense storage of any kind.
    pub const DENSE: Seen = Seen(0b11011);
    /// The same, in either kind of double storage.
    pub const DOUBLES: Seen = Seen(0b1010);
    /// A hole or an index past the end, of an array with the original shape.
    pub const MISSING: Seen = Seen(1 << 2);
    /// A store that made the kind of the elements wider.
    pub const WIDENING: Seen = Seen(1 << 21);
    /// A code unit of a string.
    pub const STRING: Seen = Seen(1 << 5);
    /// The first key that was no index.
    pub const NAMED: Seen = Seen(1 << 6);
    pub const OTHER: Seen = Seen(1 << 7);
    /// An element of any typed array over a buffer of fixed length.
    pub const TYPED: Seen = Seen(0xfff << 8);
    /// Beside `OTHER`: a read that needed more than [`Vm::look_up`] does.
    pub const NOT_PLAIN: Seen = Seen(1 << 20);

    #[inline]
    pub fn dense(kind: ElementKind) -> Seen {
        Seen(1 << kind as u8)
    }

    #[inline]
    pub fn typed(element_type: ElementType) -> Seen {
        Seen(1 << 8 << element_type as u8)
    }

    /// Whether nothing else has been seen.
    pub fn within(self, allowed: Seen) -> bool {
        self.0 & !allowed.0 == 0
    }

    pub fn intersects(self, other: Seen) -> bool {
        self.0 & other.0 != 0
    }
}

impl BitOr for Seen {
    type Output = Seen;

    #[inline]
    fn bitor(self, other: Seen) -> Seen {
        Seen(self.0 | other.0)
    }
}

#[derive(Default)]
pub struct ElementSlot {
    seen: Cell<Seen>,
    pub mode: AccessMode,
    named: LazyPropertySlot,
}

trace_fields!(ElementSlot { named } no_cells { seen, mode });

impl ElementSlot {
    pub fn seen(&self) -> Seen {
        self.seen.get()
    }

    /// The cache for the first key that was no index.
    pub fn named(&self) -> Option<&PropertySlot> {
        self.named.get()
    }

    #[inline(always)]
    fn note(&self, seen: Seen) {
        self.seen.update(|before| before | seen);
    }

    #[inline(always)]
    pub(crate) fn get_dense(&self, target: Value, key: Value) -> Option<Value> {
        let object = target.as_object()?;
        let element = object.dense_element(key.as_int()? as u32)?;
        self.note(Seen::dense(object.elements.get().kind()));
        Some(element)
    }

    #[inline(never)]
    pub fn get(&self, vm: &mut Vm, target: Value, key: Value) -> JsResult<Value> {
        if let Some(array) = target.cast::<TypedArray>()
            && let Some(index) = key.as_int()
            && let Some(element) = array.fixed_number(vm, index as usize)
        {
            self.note(Seen::typed(array.element_type));
            return Ok(element);
        }
        if let Some(element) = self.get_dense(target, key) {
            return Ok(element);
        }
        // A site whose keys vary has nothing more to learn.
        if self.seen().intersects(Seen::OTHER) {
            match vm.look_up(Query::Computed, target, key) {
                Some(value) => return Ok(value),
                None => self.note(Seen::NOT_PLAIN),
            }
        }
        self.get_other(vm, target, key)
    }

    #[inline(never)]
    fn get_other(&self, vm: &mut Vm, target: Value, key: Value) -> JsResult<Value> {
        if let Some(index @ 0..) = key.as_int()
            && let Some(element) = self.get_by_index(vm, target, index as usize)
        {
            return Ok(element);
        }

        let (key, slot) = self.convert_key(vm, target, key)?;
        if let Some(slot) = slot {
            return slot.get(vm, target, target);
        }
        vm.get_value(target, key, target)
    }

    /// An element that is not dense, if it can be read without running JavaScript.
    #[inline(always)]
    fn get_by_index(&self, vm: &mut Vm, target: Value, index: usize) -> Option<Value> {
        if let Some(array) = self.fixed_typed_array(target, index) {
            return Some(array.element(vm, index).unwrap_or_default());
        }
        if let Some(string) = target.as_string()
            && index < string.len()
        {
            self.note(Seen::STRING);
            let unit = string.chars(vm).at(index);
            return Some(JsString::from_unit(vm, unit).into());
        }
        if let Some(object) = target.as_object()
            && object.has_plain_elements(vm)
        {
            self.note_missing(vm, object);
            return Some(Value::UNDEFINED);
        }

        // A frozen array has sparse elements.
        let own = target.cast::<Array>()?.object().own_element(index as u32)?;
        if own.is_accessor() {
            return None;
        }
        self.note(Seen::OTHER);
        Some(own.value)
    }

    /// Overwrites a dense element, if there is one and its kind holds `value`.
    #[inline(always)]
    pub(crate) fn put_dense(&self, vm: &mut Vm, target: Value, key: Value, value: Value) -> bool {
        let (Some(object), Some(index)) = (target.as_object(), key.as_int()) else {
            return false;
        };
        let elements = object.elements.get();
        let Some(cell) = elements.cells().get(index as u32 as usize) else {
            return false;
        };
        if cell.get().is_hole() {
            return false;
        }

        match (elements.kind(), value.as_number()) {
            (ElementKind::Int32, _) if value.as_int().is_some() => cell.set_immediate(value),
            (ElementKind::PackedDouble | ElementKind::HoleyDouble, Some(number)) => {
                cell.set_immediate(Value::raw_double(number))
            }
            (ElementKind::Generic, _) => elements.set(vm, index as usize, value),
            _ => return false,
        }
        self.note(Seen::dense(elements.kind()));
        true
    }

    /// Assigns or defines the element.
    #[inline(never)]
    pub fn put(&self, vm: &mut Vm, target: Value, key: Value, value: Value) -> JsResult<()> {
        if let (Some(array), Some(index)) = (target.cast::<TypedArray>(), key.as_int())
            && self.mode != AccessMode::Define
            && array.set_fixed_number(vm, index as usize, value)
        {
            self.note(Seen::typed(array.element_type));
            return Ok(());
        }
        if self.seen().intersects(Seen::OTHER)
            && let Some((object, location)) = vm.assignable_field(target, key, self.mode)
        {
            object.store(vm, location, value);
        } else if !self.put_dense(vm, target, key, value) {
            self.put_other(vm, target, key, value)?;
        }
        Ok(())
    }

    #[inline(never)]
    fn put_other(&self, vm: &mut Vm, target: Value, key: Value, value: Value) -> JsResult<()> {
        if let (Some(object), Some(index @ 0..)) = (target.as_object(), key.as_int()) {
            if self.mode != AccessMode::Define
                && let Some(array) = self.fixed_typed_array(target, index as usize)
            {
                let is_bigint = array.element_type.is_bigint() && value.as_bigint().is_some();
                if !value.is_number() && !is_bigint {
                    self.note(Seen::OTHER);
                }
                return array.set_element(vm, index as usize, value);
            }
            let kind = object.elements.get().kind();
            let is_missing = object.dense_element(index as u32).is_none();
            if object.set_plain_element(vm, index as u32, value) {
                if is_missing {
                    self.note_missing(vm, object);
                }
                self.note_store(kind, object.elements.get(), value);
                return Ok(());
            }
        }

        let (key, slot) = self.convert_key(vm, target, key)?;
        if let Some(slot) = slot {
            return slot.put(vm, target, value);
        }
        if let Some((object, location)) = vm.assignable_field(target, key.into(), self.mode) {
            object.store(vm, location, value);
            return Ok(());
        }
        match target.as_object() {
            Some(object) => vm.put_cached(object, key, value, self.mode),
            None => vm.put_value(target, key, value, self.mode),
        }
    }

    /// `kind` is the one that the elements had before the store.
    #[inline(always)]
    fn note_store(&self, kind: ElementKind, elements: Gc<Values>, value: Value) {
        let mut needed = kind.max(ElementKind::of(value));
        if needed.is_double() && elements.kind() == ElementKind::HoleyDouble {
            needed = ElementKind::HoleyDouble;
        }
        self.note(Seen::dense(needed));
        if needed > kind {
            self.note(Seen::WIDENING);
        }
    }

    fn note_missing(&self, vm: &mut Vm, object: Gc<Object>) {
        if object.shape_id() == vm.common_shape(CommonShape::Array).id {
            self.note(Seen::MISSING);
        } else {
            self.note(Seen::OTHER);
        }
    }

    /// Notes and returns `target`, if it is a typed array of fixed length that has `index`.
    #[inline]
    fn fixed_typed_array(&self, target: Value, index: usize) -> Option<Gc<TypedArray>> {
        let array = target.cast::<TypedArray>()?;
        if index >= array.fixed_length || array.buffer.data().bytes.is_none() {
            return None;
        }
        self.note(Seen::typed(array.element_type));
        Some(array)
    }

    /// The property key, and its cache if it is this site's first named one.
    fn convert_key(
        &self,
        vm: &mut Vm,
        target: Value,
        key: Value,
    ) -> JsResult<(PropertyKey, Option<&PropertySlot>)> {
        if target.is_nullish() {
            self.note(Seen::OTHER);
            return Err(vm.no_properties(target, format_args!("{key:?}"), self.mode));
        }
        // This is noted first, because the conversion may throw.
        if key.is_object() {
            self.note(Seen::OTHER);
        }

        let converted = key.to_property_key(vm)?;
        let slot = self.cache_for(vm, converted);
        if slot.is_some() && Value::from(converted) == key {
            self.note(Seen::NAMED);
        } else {
            self.note(Seen::OTHER);
        }
        Ok((converted, slot))
    }

    /// The first name that the site sees gets a cache, and a second one makes that megamorphic.
    #[inline]
    fn cache_for(&self, vm: &mut Vm, key: PropertyKey) -> Option<&PropertySlot> {
        if key.as_index().is_some() {
            return None;
        }
        let slot = self.named.get_or_make(vm, key, self.mode);
        if slot.key != key {
            slot.give_up();
            return None;
        }
        Some(slot)
    }
}
