//! The edges from a shared shape to those that differ in one property, or are locked.
//!
//! A shape holds its parent, but its children only until the next full collection. One that no
//! object, cache or code holds then dies, and is made again if it is needed. Nobody can tell the
//! two apart, provided that nothing here depends on which children are still alive.

use std::hash::BuildHasher;
use std::rc::Rc;

use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::table::{Entry, History, PropertyTable};
use super::{Attributes, IntegrityLevel, PropertyKey, Shape};
use crate::Vm;
use crate::heap::{GcRefCell, Managed, Survivors};

/// An object with more properties becomes a dictionary.
const MAX_SHARED_PROPERTIES: usize = 128;
/// A constructor makes many objects alike, however large, while a large plain object is likely to
/// be a table.
const MAX_SHARED_INSTANCE_PROPERTIES: usize = 1024;
/// After so many different keys have been added to objects of one shape, any other key makes a
/// dictionary.
const MAX_FAN_OUT: u16 = 256;
/// An object that has more properties removed or reconfigured becomes a dictionary. Each such edit
/// makes a shape with a table of its own.
const MAX_EDITS: u8 = 4;
/// So does a larger object at its first edit.
const MAX_EDITED_PROPERTIES: usize = 32;
/// Keeps the record of additions under a megabyte.
const MAX_RECORDED_ADDITIONS: usize = 50_000;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Transition {
    Add(PropertyKey, Attributes),
    /// The properties after this slot move down by one.
    Remove(u32),
    /// The property in this slot gets other attributes.
    Reconfigure(u32, Attributes),
    PreventExtensions,
    Lock(IntegrityLevel),
}

/// A hash of the way to a shape from its root. It is the same on every run, and for a shape that is
/// made again.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Path(pub u32);

impl Path {
    fn then(self, vm: &mut Vm, transition: Transition) -> Path {
        let hash = match transition {
            Transition::Add(key, attributes) => {
                // A symbol has only its address to tell it apart, so all symbols count as one key.
                let name = key.as_name().map(|name| name.content_hash(vm));
                FxBuildHasher.hash_one((self, name, attributes))
            }
            Transition::Remove(_)
            | Transition::Reconfigure(..)
            | Transition::PreventExtensions
            | Transition::Lock(_) => FxBuildHasher.hash_one((self, transition)),
        };
        Path(hash as u32)
    }
}

/// The children of one shape. Most have at most one, and need no table.
#[derive(Default)]
pub(super) struct Children {
    first: Option<Managed<Shape>>,
    // Untraced: a child that dies is removed.
    others: FxHashMap<Transition, Managed<Shape>>,
}

impl Children {
    #[inline]
    fn find(&self, transition: Transition) -> Option<Managed<Shape>> {
        match self.first {
            Some(first) if first.transition == Some(transition) => Some(first),
            _ => self.others.get(&transition).copied(),
        }
    }

    fn insert(&mut self, transition: Transition, child: Managed<Shape>) {
        if self.first.is_none() {
            self.first = Some(child);
        } else {
            self.others.insert(transition, child);
        }
    }

    fn remove(&mut self, transition: Transition) {
        if self
            .first
            .is_some_and(|first| first.transition == Some(transition))
        {
            self.first = None;
            return;
        }
        self.others.remove(&transition);
        if self.others.len() * 8 <= self.others.capacity() {
            self.others.shrink_to_fit();
        }
    }

    pub fn iter(&self) -> impl Iterator<Item = Managed<Shape>> {
        self.first.into_iter().chain(self.others.values().copied())
    }

    pub fn bytes(&self) -> usize {
        self.others.capacity() * size_of::<(Transition, Managed<Shape>)>()
    }
}

/// Which properties programs have added to which shapes, to notice objects whose keys are data.
/// Those are quicker to fill as dictionaries.
///
/// It goes by paths and forgets nothing, so it gives the same answer whenever it is asked, whatever
/// has been collected. Once it is full, its counts stand still.
#[derive(Default)]
pub(super) struct Additions {
    admitted: FxHashSet<Path>,
    fan_out: FxHashMap<Path, u16>,
}

impl Additions {
    fn admit(&mut self, parent: Path, child: Path) -> bool {
        if self.admitted.contains(&child) {
            return true;
        }
        let fan_out = self.fan_out.get(&parent).copied().unwrap_or(0);
        if fan_out == MAX_FAN_OUT {
            return false;
        }
        if self.admitted.len() < MAX_RECORDED_ADDITIONS {
            self.admitted.insert(child);
            self.fan_out.insert(parent, fan_out + 1);
        }
        true
    }
}

impl Managed<Shape> {
    /// The shared shape with one more property, unless the object is better off as a dictionary.
    #[inline]
    pub(crate) fn extended(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        attributes: Attributes,
    ) -> Option<Managed<Shape>> {
        if self.is_unique() {
            return None;
        }
        self.known_extension(key, attributes)
            .or_else(|| self.admit_extension(vm, key, attributes))
    }

    /// What `extended` gives, if it has given that before. This shape then lacks the key.
    #[inline]
    pub(super) fn known_extension(
        self,
        key: PropertyKey,
        attributes: Attributes,
    ) -> Option<Managed<Shape>> {
        let child = self.child(Transition::Add(key, attributes))?;
        child.is_admitted.get().then_some(child)
    }

    #[inline]
    pub(super) fn child(self, transition: Transition) -> Option<Managed<Shape>> {
        self.children.borrow().find(transition)
    }

    fn admit_extension(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        attributes: Attributes,
    ) -> Option<Managed<Shape>> {
        let is_instance = self
            .prototype
            .is_some_and(|prototype| !vm.is_array_or_object_prototype(prototype));
        let most = if is_instance {
            MAX_SHARED_INSTANCE_PROPERTIES
        } else {
            MAX_SHARED_PROPERTIES
        };
        if self.slot_count() >= most {
            return None;
        }
        let transition = Transition::Add(key, attributes);
        // A child that a literal made has to be admitted too, since it might as well have been
        // collected.
        let path = self.path.then(vm, transition);
        if !vm.shapes.additions.admit(self.path, path) {
            return None;
        }
        let child = self.follow(vm, transition);
        child.is_admitted.set(true);
        Some(child)
    }

    /// The shape with one more property, for layouts that the engine or the source text fixes.
    pub fn with_property(
        self,
        vm: &mut Vm,
        key: PropertyKey,
        attributes: Attributes,
    ) -> Managed<Shape> {
        self.follow(vm, Transition::Add(key, attributes))
    }

    /// The shape that this shared one has after `transition`.
    #[inline]
    pub(crate) fn follow(self, vm: &mut Vm, transition: Transition) -> Managed<Shape> {
        self.child(transition)
            .unwrap_or_else(|| self.add_child(vm, transition))
    }

    /// The shared shape after a property is removed or reconfigured, unless the object is better
    /// off as a dictionary.
    #[inline]
    pub(super) fn edited(self, vm: &mut Vm, edit: Transition) -> Option<Managed<Shape>> {
        let stays_shared = !self.is_unique()
            && self.edits < MAX_EDITS
            && self.slot_count() <= MAX_EDITED_PROPERTIES;
        stays_shared.then(|| self.follow(vm, edit))
    }

    fn add_child(self, vm: &mut Vm, transition: Transition) -> Managed<Shape> {
        let is_at_end_of_table = self.table.borrow().entries.len() == self.slot_count();
        let table = match transition {
            Transition::Add(..) if is_at_end_of_table => self.table.clone(),
            _ => {
                let copy = self.table_for_child(transition);
                vm.heap.note_external_bytes(copy.bytes());
                Rc::new(GcRefCell::new(copy))
            }
        };
        let mut child = self.derive(table);
        child.parent = Some(self);
        child.transition = Some(transition);
        child.path = self.path.then(vm, transition);
        child.count = self.count;
        child.edits = self.edits;
        match transition {
            Transition::Add(key, attributes) => {
                child.table.borrow_mut(vm, self).push(Entry {
                    key,
                    attributes,
                    history: History::Stable(0),
                });
                child.count += 1;
                child.has_plain_elements = self.has_plain_elements;
                child.is_literal_like =
                    self.is_literal_like && attributes == Attributes::ALL && !key.is_private();
                child.report_slots_to_root();
            }
            Transition::Remove(_) => {
                child.count -= 1;
                child.edits += 1;
                child.has_plain_elements = self.has_plain_elements;
                child.is_literal_like = self.is_literal_like;
            }
            Transition::Reconfigure(..) => {
                child.edits += 1;
                child.has_plain_elements = self.has_plain_elements;
            }
            Transition::PreventExtensions => child.is_extensible = false,
            Transition::Lock(_) => {}
        }
        let child = vm.add_shape(child);
        self.children.borrow_mut(vm, self).insert(transition, child);
        child
    }
}

impl Shape {
    /// A copy of this shape's entries after `transition`, but without one that it adds.
    fn table_for_child(&self, transition: Transition) -> PropertyTable {
        let mut entries = self.entries();
        match transition {
            Transition::Add(..) | Transition::PreventExtensions => {}
            Transition::Remove(index) => _ = entries.remove(index as usize),
            Transition::Reconfigure(index, attributes) => {
                entries[index as usize].attributes = attributes;
            }
            Transition::Lock(level) => {
                for entry in &mut entries {
                    *entry = level.lock(*entry);
                }
            }
        }
        PropertyTable::of(entries)
    }

    /// Takes a dead shape out of its parent, with the entries that it and its descendants added to
    /// the parent's table.
    pub(super) fn leave_parent(&self, survivors: &Survivors) {
        let (Some(parent), Some(transition)) = (self.parent, self.transition) else {
            return;
        };
        if !survivors.contains(parent) {
            return;
        }
        parent
            .children
            .borrow_mut_adding_nothing()
            .remove(transition);
        if self.extends_table_of_parent() {
            parent
                .table
                .borrow_mut_adding_nothing()
                .truncate(parent.slot_count());
        }
    }

    pub(super) fn extends_table_of_parent(&self) -> bool {
        self.parent
            .is_some_and(|parent| Rc::ptr_eq(&parent.table, &self.table))
    }
}
