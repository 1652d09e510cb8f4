//! The storage of indexed properties: dense while they are ordinary and close together, and
//! otherwise sparse.

mod sparse;

use std::iter;
use std::ops::Range;

pub(super) use self::sparse::Sparse;
use super::{Attributes, IntegrityLevel, Object, Property};
use crate::heap::{Boxed, ElementKind, Gc, Managed, Values};
use crate::{Value, Vm};

/// Dense elements may always be this many. More must have one element in every `MAX_SPREAD` places.
const ALWAYS_DENSE: usize = 1 << 16;
const MAX_SPREAD: usize = 32;
/// The most holes that one store may add to dense elements, besides doubling them.
const MAX_GAP: usize = 1024;
/// A table with so many dense places becomes sparse when deletions have left few of them in use.
const MIN_THINNED_CAPACITY: usize = 1024;
pub const MAX_DENSE_CAPACITY: usize = 1 << 28;

impl ElementKind {
    /// The narrowest kind that holds `value`.
    #[inline]
    pub fn of(value: Value) -> ElementKind {
        match (
            value.as_int().is_some() || value.is_hole(),
            value.is_number(),
        ) {
            (true, _) => ElementKind::Int32,
            (_, true) => ElementKind::PackedDouble,
            _ => ElementKind::Generic,
        }
    }

    /// `value` as storage of this kind holds it.
    #[inline]
    pub fn encode(self, value: Value) -> Value {
        if self.is_double() {
            value.as_number().map_or(value, Value::raw_double)
        } else {
            value
        }
    }

    #[inline]
    pub(super) fn decode(self, value: Value) -> Value {
        if self.is_double() {
            value.canonical()
        } else {
            value
        }
    }
}

impl Gc<Values> {
    /// The element, or the hole.
    #[inline]
    pub fn element(self, index: usize) -> Value {
        self.cells()
            .get(index)
            .map_or(Value::HOLE, |cell| self.kind().decode(cell.get()))
    }

    /// The indices in `range` that have an element.
    pub(super) fn present_indices(self, range: Range<u32>) -> impl DoubleEndedIterator<Item = u32> {
        let end = range.end.min(self.capacity() as u32);
        (range.start..end).filter(move |&index| !self.get(index as usize).is_hole())
    }

    /// Stores within the capacity, and widens the kind if need be.
    #[inline]
    pub fn set_element(self, vm: &mut Vm, index: usize, value: Value) {
        let needed = ElementKind::of(value);
        if needed > self.kind() {
            self.widen(needed);
        }
        if self.kind() == ElementKind::PackedDouble && (value.is_hole() || self.follows_hole(index))
        {
            self.allow_holes();
        }
        self.set(vm, index, self.kind().encode(value));
    }

    /// Stores `value` at each index of `range`, which is not empty.
    pub fn fill(self, vm: &mut Vm, range: Range<usize>, value: Value) {
        self.set_element(vm, range.start, value);
        let kind = self.kind();
        let encoded = self.get(range.start);
        for cell in &self.cells_mut(vm)[range] {
            cell.set(encoded);
        }
        // The first store has seen to the holes before the range, and it has none itself.
        self.set_kind(kind);
    }

    /// Doubles that are asked to be packed become holey if there is a hole among them.
    pub(super) fn widen(self, kind: ElementKind) {
        let old = self.kind();
        if old.is_double() != kind.is_double() {
            for cell in self.cells() {
                cell.set_immediate(kind.encode(old.decode(cell.get())));
            }
        }
        self.set_kind(kind);
        if kind == ElementKind::PackedDouble && self.has_hole_before_element() {
            self.allow_holes();
        }
    }

    pub(crate) fn has_hole_before_element(self) -> bool {
        !self.cells().is_sorted_by_key(|cell| cell.get().is_hole())
    }
}

impl Gc<Object> {
    #[inline]
    pub(super) fn sparse(self) -> Option<Managed<Sparse>> {
        self.elements.get().cast::<Boxed<Sparse>>()
    }

    /// An own element that is stored densely.
    #[inline]
    pub fn dense_element(self, index: u32) -> Option<Value> {
        Some(self.elements.get().element(index as usize)).filter(|value| !value.is_hole())
    }

    /// Whether an index without a dense element is `undefined`, and can be added, without any
    /// JavaScript running.
    #[inline]
    pub fn has_plain_elements(self, vm: &Vm) -> bool {
        self.shape(vm).has_plain_elements
            && vm.protectors.no_inherited_elements.holds()
            && self.sparse().is_none()
    }

    pub fn own_element(self, index: u32) -> Option<Property> {
        let dense = self
            .dense_element(index)
            .map(|value| Property::data(value, Attributes::ALL));
        dense.or_else(|| self.sparse()?.get(index))
    }

    /// Adds or replaces an element and extends an array's length, without checks.
    pub(crate) fn put_element(self, vm: &mut Vm, index: u32, property: Property) {
        if vm.is_array_or_object_prototype(self) {
            let cause = || vm.locate_change(format_args!("a prototype of arrays got an element"));
            vm.protectors.no_inherited_elements.fire_because(&cause);
        }
        if property.attributes == Attributes::ALL
            && let Some(elements) = self.make_room(vm, index as usize)
        {
            elements.set_element(vm, index as usize, property.value);
        } else {
            let sparse = self.make_sparse(vm);
            if sparse.insert(vm, index, property) {
                self.try_to_make_dense(vm, sparse);
            }
        }
        self.extend_length_over(index);
    }

    #[inline]
    pub(super) fn extend_length_over(self, index: u32) {
        if let Some(array) = self.as_array() {
            array.length.update(|length| length.max(index + 1));
        }
    }

    /// Dense storage with a place for `index`, unless the elements are or ought to be sparse.
    pub(crate) fn make_room(self, vm: &mut Vm, index: usize) -> Option<Gc<Values>> {
        let capacity = self.elements.get().capacity();
        let is_close = index < capacity || self.is_worth_growing(index + 1);
        if !is_close || !self.may_be_dense(vm) || self.sparse().is_some() {
            return None;
        }
        if index >= capacity {
            // Most arrays stay very small, and one that has not is likely to go on growing.
            self.grow_elements(
                vm,
                (index + 1).max(capacity + capacity / 2 + if capacity < 4 { 4 } else { 12 }),
            );
        }
        Some(self.elements.get())
    }

    /// Counting the elements costs no more than the copy that growing makes.
    fn is_worth_growing(self, needed: usize) -> bool {
        let elements = self.elements.get();
        let cells = elements.cells();
        let present = || cells.iter().filter(|cell| !cell.get().is_hole());
        needed <= (cells.len() * 2 + MAX_GAP).min(MAX_DENSE_CAPACITY)
            && (needed <= ALWAYS_DENSE || present().nth(needed / MAX_SPREAD).is_some())
    }

    /// Fast paths take dense elements at face value, so an object that intercepts them has none.
    fn may_be_dense(self, vm: &mut Vm) -> bool {
        !self.header.has_flag(Object::LENGTH_IS_READ_ONLY)
            && self.shape(vm).class.exotic().is_none()
    }

    pub(super) fn grow_elements(self, vm: &mut Vm, capacity: usize) {
        let elements = self.elements.get().resized(vm, Values::round_up(capacity));
        self.elements.set(vm, self, elements);
    }

    pub(super) fn remove_element(self, vm: &mut Vm, index: u32) {
        if let Some(sparse) = self.sparse() {
            sparse.remove(index);
        } else if self.dense_element(index).is_some() {
            self.elements
                .get()
                .clear(index as usize..index as usize + 1);
            if self.as_array().is_none() && self.is_due_for_thinning(vm) {
                self.drop_dense_storage(vm);
            }
        }
    }

    /// Whether deletions have left the dense storage nearly empty. It counts the elements only so
    /// often that each deletion pays for a few places.
    fn is_due_for_thinning(self, vm: &mut Vm) -> bool {
        let dense = self.elements.get();
        if dense.capacity() < MIN_THINNED_CAPACITY {
            return false;
        }
        let deletions = &mut vm.object_caches.element_deletions;
        *deletions += 1;
        if *deletions < dense.capacity() / MAX_SPREAD {
            return false;
        }
        *deletions = 0;
        let enough = 2 * dense.capacity() / MAX_SPREAD;
        dense.present_indices(0..u32::MAX).nth(enough).is_none()
    }

    fn drop_dense_storage(self, vm: &mut Vm) {
        let dense = self.elements.get();
        let sparse = vm.manage(Sparse::new(vm.empty_values()));
        for index in dense.present_indices(0..u32::MAX) {
            let property = Property::data(dense.element(index as usize), Attributes::ALL);
            sparse.insert(vm, index, property);
        }
        self.set_sparse_elements(vm, sparse);
    }

    /// The indices of the dense elements, from `start` on.
    fn dense_indices(self, start: u32) -> impl Iterator<Item = u32> {
        let end = self.as_array().map_or(u32::MAX, |array| array.length.get());
        self.elements.get().present_indices(start..end)
    }

    /// In ascending order.
    pub fn element_indices(self) -> impl Iterator<Item = u32> {
        let first_from = move |start: u32| match self.sparse() {
            Some(sparse) => sparse.next_index(start),
            None => self.dense_indices(start).next(),
        };
        iter::successors(first_from(0), move |&index| first_from(index + 1))
    }

    pub(super) fn element_count(self) -> usize {
        match self.sparse() {
            Some(sparse) => sparse.count(),
            None => self.dense_indices(0).count(),
        }
    }

    /// False only if the object stores no element at all.
    #[inline]
    pub fn may_have_elements(self) -> bool {
        self.elements.get().capacity() > 0 || self.sparse().is_some()
    }

    pub(super) fn lock_elements(self, vm: &mut Vm, level: IntegrityLevel) {
        if self.may_have_elements() {
            self.make_sparse(vm).lock(level);
        }
    }

    pub(super) fn are_elements_locked(self, level: IntegrityLevel) -> bool {
        match self.sparse() {
            Some(sparse) => sparse.all(|attributes| level.restrict(attributes) == attributes),
            None => self.element_indices().next().is_none(),
        }
    }

    pub(super) fn make_sparse(self, vm: &mut Vm) -> Managed<Sparse> {
        self.sparse().unwrap_or_else(|| {
            let sparse = vm.manage(Sparse::new(self.elements.get()));
            self.set_sparse_elements(vm, sparse);
            sparse
        })
    }

    /// For an array that is filled from its end. Checking at powers of two keeps the cost linear.
    fn try_to_make_dense(self, vm: &mut Vm, sparse: Managed<Sparse>) {
        if sparse.count().is_power_of_two()
            && sparse.extent() <= (sparse.count() * 8).min(MAX_DENSE_CAPACITY)
            && self.may_be_dense(vm)
            && sparse.all(|attributes| attributes == Attributes::ALL)
        {
            let dense = sparse.to_dense(vm);
            self.elements.set(vm, self, dense);
        }
    }
}
