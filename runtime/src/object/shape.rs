//! Shapes: an object's class, prototype and named properties, behind one number that a cache can
//! compare.
//!
//! Most shapes are shared, never change, and form trees of `transitions`. A prototype, a function
//! with properties and an object used as a dictionary each have a *unique* shape instead. That
//! gains properties in place, and is replaced when a cache that has seen it would otherwise go
//! wrong.
#![allow(unsafe_code)]

use std::cell::Cell;
use std::rc::Rc;

use super::instance::InstanceClass;
use super::table::{Entry, PropertyTable};
use super::transitions::{Children, Path, Transition};
use super::watch::Watches;
use super::{Array, Attributes, ElementType, Object, PropertyKey, ShapeId};
use crate::Vm;
use crate::heap::{Gc, GcCell, GcRefCell, Managed, Trace, Tracer, trace_variants};
use crate::library::Intrinsic;

/// Instances start with this many inline slots, until it is known how many they use.
const GENEROUS_CAPACITY: u8 = 48;
const TRACKED_ALLOCATIONS: u8 = 8;

/// Which type of cell has a shape.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Class {
    /// A primitive, which looks for properties in this prototype.
    Primitive(Intrinsic),
    Plain,
    Arguments,
    Array,
    TypedArray(ElementType),
    Closure,
    NativeFunction,
    Coroutine,
    Instance(&'static InstanceClass, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Location {
    Inline(u32),
    Overflow(u32),
}

trace_variants!(Location { Inline(index), Overflow(index) });

type SharedTable = Rc<GcRefCell<PropertyTable>>;

#[repr(C)]
pub struct Shape {
    pub prototype: Option<Gc<Object>>,
    pub id: ShapeId,
    pub class: Class,
    pub is_extensible: bool,
    /// Elements may be added, and while `Protectors::no_inherited_elements` holds, a hole is
    /// `undefined`.
    pub has_plain_elements: bool,
    /// It is shared, and an object literal without accessors could have made its objects.
    pub(super) is_literal_like: bool,
    /// How many properties have been removed or reconfigured on the way here from the root.
    pub(super) edits: u8,
    inline_capacity: Cell<u8>,
    /// In the root of a constructor's instances: how many more are made before the capacity shrinks
    /// to fit.
    allocations_to_track: Cell<u8>,
    /// In such a root: the most slots that a descendant has had, even one that has died since.
    most_slots: Cell<u8>,
    /// Adding its last property to an object of the parent's shape leads here, and makes no
    /// dictionary.
    pub(super) is_admitted: Cell<bool>,
    /// Shared with the descendants that extend it, of which a shared shape owns the first `count`
    /// entries. A collection shortens it when they die, so never allocate while it is borrowed.
    pub(crate) table: SharedTable,
    pub(super) count: u32,
    pub(super) path: Path,
    pub(crate) parent: Option<Managed<Shape>>,
    /// What led here from the parent.
    pub(super) transition: Option<Transition>,
    pub(super) children: GcRefCell<Children>,
    pub(crate) unique: Option<Unique>,
    /// The enumerable string keys of a shared shape, once something has listed them.
    pub(super) enumeration: GcCell<Option<Gc<Array>>>,
}

pub(crate) struct Unique {
    pub owner: Gc<Object>,
    /// A cache or compiled code may hold the id.
    pub is_observed: Cell<bool>,
    /// Moves on to the shape that replaces this one.
    pub state: GcRefCell<Box<UniqueState>>,
}

#[derive(Default)]
pub(crate) struct UniqueState {
    pub watches: Watches,
    /// The roots of the shapes that have the owner as their prototype, by the capacity that was
    /// asked for.
    // Untraced: the shape traces them for this struct.
    pub roots: Vec<(u8, Managed<Shape>)>,
    pub intrinsic: Option<Intrinsic>,
}

impl Shape {
    fn new(
        prototype: Option<Gc<Object>>,
        class: Class,
        inline_capacity: u8,
        table: SharedTable,
    ) -> Shape {
        Shape {
            prototype,
            id: ShapeId::NONE,
            class,
            is_extensible: true,
            has_plain_elements: false,
            is_literal_like: false,
            edits: 0,
            inline_capacity: Cell::new(inline_capacity),
            allocations_to_track: Cell::new(0),
            most_slots: Cell::new(1),
            is_admitted: Cell::new(false),
            table,
            count: 0,
            path: Path::default(),
            parent: None,
            transition: None,
            children: GcRefCell::default(),
            unique: None,
            enumeration: GcCell::new(None),
        }
    }

    /// A shape of the same class and capacity, for the caller to fill in.
    pub(super) fn derive(&self, table: SharedTable) -> Shape {
        let mut shape = Shape::new(
            self.prototype,
            self.class,
            self.inline_capacity.get(),
            table,
        );
        shape.is_extensible = self.is_extensible;
        shape
    }

    #[inline]
    pub fn inline_capacity(&self) -> usize {
        self.inline_capacity.get().into()
    }

    #[inline]
    pub fn is_unique(&self) -> bool {
        self.unique.is_some()
    }

    /// A unique shape that its owner has left, and that no object will have again.
    pub fn is_obsolete(&self) -> bool {
        self.unique
            .as_ref()
            .is_some_and(|unique| unique.owner.shape_id() != self.id)
    }

    /// The number of slots, which in a unique shape includes those of deleted properties.
    #[inline]
    pub fn slot_count(&self) -> usize {
        if self.is_unique() {
            self.table.borrow().entries.len()
        } else {
            self.count as usize
        }
    }

    #[inline]
    pub fn location(&self, index: usize) -> Location {
        match index.checked_sub(self.inline_capacity()) {
            Some(overflow) => Location::Overflow(overflow as u32),
            None => Location::Inline(index as u32),
        }
    }

    #[inline]
    pub(crate) fn find(&self, key: PropertyKey) -> Option<(usize, Entry)> {
        let table = self.table.borrow();
        let index = table
            .find(key)
            .filter(|&index| self.is_unique() || index < self.count as usize)?;
        Some((index, table.entries[index]))
    }

    /// The entries, deleted ones included.
    // Untraced: the caller holds the shape for as long as it needs the keys.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        self.table.borrow().entries[..self.slot_count()].to_vec()
    }

    #[inline]
    pub(super) fn entry_at(&self, index: usize) -> Entry {
        self.table.borrow().entries[index]
    }

    /// The key, attributes and location of a shared shape's property.
    #[inline]
    pub fn property_at(&self, index: usize) -> (PropertyKey, Attributes, Location) {
        debug_assert!(
            !self.is_unique(),
            "its slots may hold deleted or deferred properties"
        );
        let entry = self.entry_at(index);
        (entry.key, entry.attributes, self.location(index))
    }

    /// Counts one more instance of a constructor, and shrinks the capacity once enough have been
    /// seen.
    #[inline]
    pub(crate) fn track_allocation(&self) {
        match self.allocations_to_track.get() {
            0 => {}
            1 => self.finish_tracking(),
            left => self.allocations_to_track.set(left - 1),
        }
    }

    /// Tells the root how many slots this new shape has, if the root may still be learning its
    /// capacity.
    pub(super) fn report_slots_to_root(&self) {
        if self.inline_capacity.get() != GENEROUS_CAPACITY || self.count > GENEROUS_CAPACITY.into()
        {
            return;
        }
        let Some(mut root) = self.parent else {
            return;
        };
        while let Some(parent) = root.parent {
            root = parent;
        }
        root.most_slots.update(|most| most.max(self.count as u8));
    }

    /// Shrinks every shape in this tree to the most slots that any of them has used. No location
    /// changes.
    pub fn finish_tracking(&self) {
        if self.allocations_to_track.replace(0) == 0 {
            return;
        }
        let capacity = self.most_slots.get();
        self.inline_capacity.set(capacity);
        // Untraced: nothing is allocated here.
        let mut pending: Vec<Managed<Shape>> = self.children.borrow().iter().collect();
        while let Some(shape) = pending.pop() {
            shape.inline_capacity.set(capacity);
            pending.extend(shape.children.borrow().iter());
        }
    }
}

// SAFETY: a dead child leaves its parent, and the ancestors trace the keys that a shape inherits.
// All else is traced here.
unsafe impl Trace for Shape {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        // There is no `..`, so that a new field has to be considered. The key of `transition` is
        // also in the table.
        let Shape {
            prototype,
            parent,
            enumeration,
            children,
            table,
            unique,
            id: _,
            class: _,
            is_extensible: _,
            has_plain_elements: _,
            is_literal_like: _,
            edits: _,
            inline_capacity: _,
            allocations_to_track: _,
            most_slots: _,
            is_admitted: _,
            count: _,
            path: _,
            transition: _,
        } = self;
        prototype.trace(tracer);
        parent.trace(tracer);
        enumeration.trace(tracer);

        // The objects of a shape often all die young, and making it again after each young
        // collection would be slow.
        let children = children.borrow();
        if !tracer.is_full() {
            for child in children.iter() {
                child.trace(tracer);
            }
        }
        tracer.external_bytes(children.bytes());

        let table = table.borrow();
        let inherited = parent.map_or(0, |parent| parent.slot_count());
        for entry in table.entries[..self.slot_count()].iter().skip(inherited) {
            entry.key.trace(tracer);
        }
        if !self.extends_table_of_parent() {
            tracer.external_bytes(table.bytes());
        }

        if let Some(unique) = unique {
            let mut state = unique.state.borrow_mut_adding_nothing();
            unique.owner.trace(tracer);
            state.watches.prune_and_trace(tracer);
            state.roots.trace(tracer);
            tracer.external_bytes(size_of::<UniqueState>());
        }
    }
}

impl Vm {
    pub(crate) fn add_primitive_shape(&mut self, prototype: Intrinsic) -> Managed<Shape> {
        self.add_shape(Shape::new(
            None,
            Class::Primitive(prototype),
            0,
            Rc::default(),
        ))
    }

    /// The shape without properties for objects of `class` that inherit from `prototype`.
    #[inline]
    pub fn root_shape(
        &mut self,
        prototype: Option<Gc<Object>>,
        class: Class,
        inline_capacity: u8,
    ) -> Managed<Shape> {
        let find = |roots: &[(u8, Managed<Shape>)]| {
            roots
                .iter()
                .find(|(capacity, root)| *capacity == inline_capacity && root.class == class)
                .map(|&(_, root)| root)
        };
        let known = match prototype.map(|prototype| prototype.shape(self)) {
            Some(holder) => {
                let unique = holder.unique.as_ref();
                unique.and_then(|unique| find(&unique.state.borrow().roots))
            }
            None => find(&self.realm.orphan_roots),
        };
        known.unwrap_or_else(|| self.add_root_shape(prototype, class, inline_capacity))
    }

    #[cold]
    fn add_root_shape(
        &mut self,
        prototype: Option<Gc<Object>>,
        class: Class,
        inline_capacity: u8,
    ) -> Managed<Shape> {
        let holder = prototype.map(|prototype| prototype.make_unique(self));
        let unique = holder.as_ref().and_then(|holder| holder.unique.as_ref());
        let has_plain_elements = matches!(class, Class::Plain | Class::Arguments | Class::Array)
            && prototype.is_none_or(|prototype| self.is_array_or_object_prototype(prototype));
        let mut shape = Shape::new(prototype, class, inline_capacity, Rc::default());
        shape.has_plain_elements = has_plain_elements;
        shape.is_literal_like = has_plain_elements
            && class == Class::Plain
            && prototype.is_some_and(|prototype| prototype.as_array().is_none());
        shape.path = self.shapes.path_for_new_root();
        if inline_capacity == u8::MAX {
            (shape.inline_capacity, shape.allocations_to_track) =
                (GENEROUS_CAPACITY.into(), TRACKED_ALLOCATIONS.into());
        }
        let root = self.add_shape(shape);
        let entry = (inline_capacity, root);
        match (holder, unique) {
            (Some(holder), Some(unique)) => unique.state.borrow_mut(self, holder).roots.push(entry),
            _ => self.realm.orphan_roots.push(entry),
        }
        root
    }

    /// The root shape of a constructor's instances, which learns how many inline slots they need.
    pub(crate) fn tracked_root_shape(&mut self, prototype: Gc<Object>) -> Managed<Shape> {
        self.root_shape(Some(prototype), Class::Plain, u8::MAX)
    }

    /// The shape of a plain object with just these properties, all inline: see
    /// [`Object::with_values`].
    pub fn literal_shape(&mut self, keys: &[PropertyKey]) -> Managed<Shape> {
        let prototype = self.intrinsic(Intrinsic::ObjectPrototype);
        let capacity = if keys.is_empty() {
            Object::DEFAULT_INLINE_CAPACITY
        } else {
            keys.len() as u8
        };
        let root = self.root_shape(Some(prototype), Class::Plain, capacity);
        keys.iter().fold(root, |shape, &key| {
            shape.with_property(self, key, Attributes::ALL)
        })
    }
}
