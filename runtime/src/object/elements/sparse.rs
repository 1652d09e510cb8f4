//! Elements that fast paths must not touch: they are far apart, or not all writable, enumerable and
//! configurable.
//!
//! The dense storage that the object had stays as it is, with one set of attributes for all of it,
//! and only the exceptions go into a map. So freezing a large array, or giving it one odd element,
//! copies nothing. Compiled code cannot reach that storage, since it takes sparse elements for
//! dense ones of capacity 0.

use std::cell::Cell;
use std::collections::BTreeMap;
use std::ops::Range;

use crate::Vm;
use crate::heap::{ElementKind, Gc, GcRefCell, Managed, Values, trace_fields};
use crate::object::{Attributes, IntegrityLevel, Property};

/// What an entry of the map takes, with the room that its node keeps free.
const ENTRY_BYTES: usize = 2 * (size_of::<u32>() + size_of::<Property>());

/// An index is in `packed` or in `map`, never in both.
pub(in crate::object) struct Sparse {
    packed: Gc<Values>,
    packed_attributes: Cell<Attributes>,
    packed_count: Cell<usize>,
    map: GcRefCell<BTreeMap<u32, Property>>,
}

trace_fields! {
    Sparse { packed, map }
    no_cells { packed_attributes, packed_count }
    external_bytes: |sparse| sparse.map.borrow().len() * ENTRY_BYTES
}

impl Sparse {
    /// Takes over `dense`.
    pub fn new(dense: Gc<Values>) -> Sparse {
        Sparse {
            packed: dense,
            packed_attributes: Cell::new(Attributes::ALL),
            packed_count: Cell::new(dense.present_indices(0..u32::MAX).count()),
            map: GcRefCell::default(),
        }
    }

    pub fn count(&self) -> usize {
        self.packed_count.get() + self.map.borrow().len()
    }

    /// No index is as large as this.
    pub fn extent(&self) -> usize {
        let mapped = self
            .map
            .borrow()
            .last_key_value()
            .map_or(0, |(&index, _)| index as usize + 1);
        mapped.max(self.packed.capacity())
    }

    pub fn get(&self, index: u32) -> Option<Property> {
        let value = self.packed.element(index as usize);
        if value.is_hole() {
            return self.map.borrow().get(&index).copied();
        }
        Some(Property {
            value,
            attributes: self.packed_attributes.get(),
        })
    }

    /// The first index of an element, from `start` on.
    pub fn next_index(&self, start: u32) -> Option<u32> {
        let mapped = self
            .map
            .borrow()
            .range(start..)
            .next()
            .map(|(&index, _)| index);
        self.packed
            .present_indices(start..mapped.unwrap_or(u32::MAX))
            .next()
            .or(mapped)
    }

    pub fn remove(&self, index: u32) {
        if self.packed.element(index as usize).is_hole() {
            self.map.borrow_mut_adding_nothing().remove(&index);
        } else {
            self.packed.clear(index as usize..index as usize + 1);
            self.packed_count.update(|count| count - 1);
        }
    }

    /// Removes the elements in `range`, past which there are none, from the last to the first that
    /// cannot be deleted. Returns the index that it has got down to.
    pub fn truncate(&self, range: Range<u32>) -> u32 {
        let mut reached = range.start;
        if let Some((&fixed, _)) = self
            .map
            .borrow()
            .range(reached..)
            .rfind(|(_, it)| !it.is_configurable())
        {
            reached = fixed + 1;
        }
        if !self
            .packed_attributes
            .get()
            .contains(Attributes::CONFIGURABLE)
            && let Some(fixed) = self.packed.present_indices(reached..range.end).next_back()
        {
            reached = fixed + 1;
        }
        self.map.borrow_mut_adding_nothing().split_off(&reached);
        for index in self.packed.present_indices(reached..range.end) {
            self.remove(index);
        }
        reached
    }

    pub fn lock(&self, level: IntegrityLevel) {
        self.packed_attributes
            .update(|attributes| level.restrict(attributes));
        for property in self.map.borrow_mut_adding_nothing().values_mut() {
            property.attributes = level.restrict(property.attributes);
        }
    }

    /// Whether the attributes of every element pass `test`.
    pub fn all(&self, test: impl Fn(Attributes) -> bool) -> bool {
        let packed_pass = self.packed_count.get() == 0 || test(self.packed_attributes.get());
        packed_pass
            && self
                .map
                .borrow()
                .values()
                .all(|property| test(property.attributes))
    }

    /// The values in dense storage, without their attributes.
    pub fn to_dense(&self, vm: &mut Vm) -> Gc<Values> {
        let dense = Values::with_kind(vm, Values::round_up(self.extent()), ElementKind::Int32);
        for index in self.packed.present_indices(0..u32::MAX) {
            dense.set_element(vm, index as usize, self.packed.element(index as usize));
        }
        for (&index, property) in self.map.borrow().iter() {
            dense.set_element(vm, index as usize, property.value);
        }
        dense
    }
}

impl Managed<Sparse> {
    /// Adds or replaces an element, and tells whether it is new.
    pub(super) fn insert(self, vm: &mut Vm, index: u32, property: Property) -> bool {
        let old_count = self.count();
        if (index as usize) < self.packed.capacity() {
            self.remove(index);
        }
        if (index as usize) < self.packed.capacity()
            && property.attributes == self.packed_attributes.get()
        {
            self.packed.set_element(vm, index as usize, property.value);
            self.packed_count.update(|count| count + 1);
        } else {
            let old = self.map.borrow_mut(vm, self).insert(index, property);
            if old.is_none() {
                vm.heap.note_external_bytes(ENTRY_BYTES);
            }
        }
        self.count() > old_count
    }
}
