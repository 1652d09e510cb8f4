//! Shapes: an object's class, prototype and named properties, behind one number that a cache can compare.
//!
//! Most shapes are shared, never change, and form trees of transitions. A prototype, a function with properties and an
//! object used as a dictionary each have a *unique* shape instead. That gains properties in place, and is replaced
//! when a cache that has seen it would otherwise go wrong.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::instance::InstanceClass;
use super::table::{Entry, History, PropertyTable};
use super::{Array, Attributes, ElementType, IntegrityLevel, Object, PropertyKey, Watch};
use crate::Vm;
use crate::builtins::Intrinsic;
use crate::heap::{Gc, Managed, Survivors, Trace, Tracer};

/// Instances start with this many inline slots, until it is known how many they use.
const GENEROUS_CAPACITY: u8 = 48;
const TRACKED_ALLOCATIONS: u8 = 8;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct ShapeId(pub u32);

impl ShapeId {
    pub const NONE: ShapeId = ShapeId(0);
    pub const STRING: ShapeId = ShapeId(1);
    pub const SYMBOL: ShapeId = ShapeId(2);
    pub const BIGINT: ShapeId = ShapeId(3);
    pub const NUMBER: ShapeId = ShapeId(4);
    pub const BOOLEAN: ShapeId = ShapeId(5);
}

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

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Transition {
    Add(PropertyKey, Attributes),
    PreventExtensions,
    Lock(IntegrityLevel),
}

#[repr(C)]
pub struct Shape {
    pub prototype: Option<Gc<Object>>,
    pub id: ShapeId,
    pub class: Class,
    pub is_extensible: bool,
    /// Elements may be added, and while `Protectors::no_inherited_elements` holds, a hole is `undefined`.
    pub has_plain_elements: bool,
    inline_capacity: Cell<u8>,
    /// In the root of a constructor's instances: how many more are made before the capacity shrinks to fit.
    allocations_to_track: Cell<u8>,
    /// Shared with the descendants that extend it, of which a shared shape owns the first `count` entries.
    pub(crate) table: Rc<RefCell<PropertyTable>>,
    count: u32,
    pub(crate) parent: Option<Managed<Shape>>,
    transitions: RefCell<FxHashMap<Transition, Managed<Shape>>>,
    pub(crate) unique: Option<Unique>,
    /// The enumerable string keys of a shared shape, once something has listed them.
    pub(super) enumeration: Cell<Option<Gc<Array>>>,
}

pub(crate) struct Unique {
    pub owner: Gc<Object>,
    /// A cache or compiled code may hold the id.
    pub is_observed: Cell<bool>,
    /// Moves on to the shape that replaces this one.
    pub state: RefCell<Box<UniqueState>>,
}

#[derive(Default)]
pub(crate) struct UniqueState {
    /// Each says that looking up its key from the owner still gives the same answer.
    pub watches: FxHashMap<PropertyKey, Rc<Watch>>,
    /// The roots of the shapes that have the owner as their prototype, by the capacity that was asked for.
    pub roots: Vec<(u8, Managed<Shape>)>,
    pub intrinsic: Option<Intrinsic>,
}

impl Shape {
    fn new(prototype: Option<Gc<Object>>, class: Class, inline_capacity: u8) -> Shape {
        Shape {
            prototype,
            id: ShapeId::NONE,
            class,
            is_extensible: true,
            has_plain_elements: false,
            inline_capacity: Cell::new(inline_capacity),
            allocations_to_track: Cell::new(0),
            table: Rc::default(),
            count: 0,
            parent: None,
            transitions: RefCell::default(),
            unique: None,
            enumeration: Cell::new(None),
        }
    }

    /// A shape of the same class and capacity, for the caller to fill in.
    pub(crate) fn derive(&self) -> Shape {
        Shape {
            is_extensible: self.is_extensible,
            ..Shape::new(self.prototype, self.class, self.inline_capacity.get())
        }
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
        self.unique.as_ref().is_some_and(|unique| unique.owner.shape_id() != self.id)
    }

    /// The number of slots, which in a unique shape includes those of deleted properties.
    #[inline]
    pub fn slot_count(&self) -> usize {
        if self.is_unique() { self.table.borrow().entries.len() } else { self.count as usize }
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
        let index = table.find(key).filter(|&index| self.is_unique() || index < self.count as usize)?;
        Some((index, table.entries[index]))
    }

    /// The entries, deleted ones included.
    pub(crate) fn entries(&self) -> Vec<Entry> {
        self.table.borrow().entries[..self.slot_count()].to_vec()
    }

    /// The key, attributes and location of a shared shape's property.
    pub fn property_at(&self, index: usize) -> (PropertyKey, Attributes, Location) {
        let entry = self.table.borrow().entries[index];
        (entry.key, entry.attributes, self.location(index))
    }

    /// Counts one more instance of a constructor, and shrinks the capacity once enough have been seen.
    #[inline]
    pub(crate) fn track_allocation(&self) {
        match self.allocations_to_track.get() {
            0 => {}
            1 => self.finish_tracking(),
            left => self.allocations_to_track.set(left - 1),
        }
    }

    /// Shrinks every shape in this tree to the most slots that any of them uses. No location changes.
    pub fn finish_tracking(&self) {
        if self.allocations_to_track.replace(0) == 0 {
            return;
        }
        let mut family = vec![self];
        let mut next = 0;
        while let Some(&shape) = family.get(next) {
            family.extend(shape.transitions.borrow().values().map(|child| &child.get_ref().data));
            next += 1;
        }
        let used = family.iter().map(|shape| shape.count).fold(1, u32::max).min(GENEROUS_CAPACITY.into());
        family.iter().for_each(|shape| shape.inline_capacity.set(used as u8));
    }
}

impl Managed<Shape> {
    /// The shape after `transition`, unless it is new and this one has `limit` transitions already.
    pub(crate) fn follow(self, vm: &mut Vm, transition: Transition, limit: usize) -> Option<Managed<Shape>> {
        if let Some(&child) = self.transitions.borrow().get(&transition) {
            return Some(child);
        }
        if self.transitions.borrow().len() >= limit {
            return None;
        }
        let mut child = Shape { parent: Some(self), count: self.count, table: self.table.clone(), ..self.derive() };
        match transition {
            Transition::Add(key, attributes) => {
                if self.table.borrow().entries.len() != self.slot_count() {
                    child.table = Rc::new(RefCell::new(self.entries().into_iter().collect()));
                    vm.heap.note_external_bytes(child.table.borrow().bytes());
                }
                child.table.borrow_mut().push(Entry { key, attributes, history: History::Stable(0) });
                child.count += 1;
                child.has_plain_elements = self.has_plain_elements;
            }
            Transition::PreventExtensions => child.is_extensible = false,
            Transition::Lock(level) => {
                child.table =
                    Rc::new(RefCell::new(self.entries().into_iter().map(|entry| level.lock(entry)).collect()));
            }
        }
        let child = vm.add_shape(child);
        self.transitions.borrow_mut().insert(transition, child);
        vm.heap.write_barrier(self);
        Some(child)
    }

    /// The shape with one more property, for layouts that the engine or the source text fixes.
    pub fn with_property(self, vm: &mut Vm, key: PropertyKey, attributes: Attributes) -> Managed<Shape> {
        self.follow(vm, Transition::Add(key, attributes), usize::MAX).expect("there is no limit")
    }
}

impl Trace for Shape {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        (self.prototype, self.parent).trace(tracer);
        self.enumeration.trace(tracer);
        self.transitions.borrow().values().for_each(|child| child.trace(tracer));
        let table = self.table.borrow();
        let inherited = self.parent.map_or(0, |parent| parent.slot_count());
        table.entries[inherited..self.slot_count()].iter().for_each(|entry| entry.key.trace(tracer));
        if let Some(unique) = &self.unique {
            let state = unique.state.borrow();
            unique.owner.trace(tracer);
            state.watches.keys().for_each(|key| key.trace(tracer));
            state.roots.iter().for_each(|(_, root)| root.trace(tracer));
            tracer.external_bytes(table.bytes());
        }
    }
}

/// Finds shapes by id, and holds them weakly.
#[repr(C)]
pub struct Shapes {
    /// The address of `table`'s first entry, for native code.
    pub base: usize,
    table: Vec<Option<Managed<Shape>>>,
    free: Vec<ShapeId>,
    recent: Vec<ShapeId>,
}

impl Shapes {
    pub(crate) fn new() -> Shapes {
        Shapes { base: 0, table: vec![None], free: Vec::new(), recent: Vec::new() }
    }

    #[inline]
    pub(crate) fn get(&self, id: ShapeId) -> Managed<Shape> {
        self.table[id.0 as usize].expect("a shape outlives whatever holds its id")
    }

    pub(crate) fn sweep(&mut self, survivors: &Survivors, is_full: bool) {
        if is_full {
            self.recent = (0..self.table.len() as u32).map(ShapeId).collect();
        }
        for id in self.recent.drain(..) {
            if self.table[id.0 as usize].take_if(|shape| !survivors.contains(*shape)).is_some() {
                self.free.push(id);
            }
        }
    }
}

impl Vm {
    #[inline]
    pub fn shape(&self, id: ShapeId) -> Managed<Shape> {
        self.shapes.get(id)
    }

    pub(crate) fn add_shape(&mut self, shape: Shape) -> Managed<Shape> {
        let shapes = &mut self.shapes;
        let id = shapes.free.pop().unwrap_or_else(|| {
            shapes.table.push(None);
            shapes.base = shapes.table.as_ptr() as usize;
            ShapeId(shapes.table.len() as u32 - 1)
        });
        self.heap.note_external_bytes(size_of::<Shape>());
        let shape = self.without_collecting(|vm| vm.manage(Shape { id, ..shape }));
        self.shapes.table[id.0 as usize] = Some(shape);
        self.shapes.recent.push(id);
        shape
    }

    pub(crate) fn add_primitive_shape(&mut self, prototype: Intrinsic) -> Managed<Shape> {
        self.add_shape(Shape::new(None, Class::Primitive(prototype), 0))
    }

    /// The shape without properties for objects of `class` that inherit from `prototype`.
    pub fn root_shape(&mut self, prototype: Option<Gc<Object>>, class: Class, inline_capacity: u8) -> Managed<Shape> {
        let holder = prototype.map(|prototype| prototype.make_unique(self));
        let unique = holder.and_then(|holder| holder.get_ref().unique.as_ref());
        let find = |roots: &[(u8, Managed<Shape>)]| {
            roots.iter().find(|(capacity, root)| *capacity == inline_capacity && root.class == class).copied()
        };
        let known = unique.map_or_else(|| find(&self.realm.orphan_roots), |unique| find(&unique.state.borrow().roots));
        if let Some((_, root)) = known {
            return root;
        }
        let has_plain_elements = matches!(class, Class::Plain | Class::Arguments | Class::Array)
            && prototype.is_none_or(|prototype| self.is_array_or_object_prototype(prototype));
        let mut shape = Shape { has_plain_elements, ..Shape::new(prototype, class, inline_capacity) };
        if inline_capacity == u8::MAX {
            (shape.inline_capacity, shape.allocations_to_track) =
                (GENEROUS_CAPACITY.into(), TRACKED_ALLOCATIONS.into());
        }
        let root = self.add_shape(shape);
        match unique {
            Some(unique) => unique.state.borrow_mut().roots.push((inline_capacity, root)),
            None => self.realm.orphan_roots.push((inline_capacity, root)),
        }
        holder.into_iter().for_each(|holder| self.heap.write_barrier(holder));
        root
    }

    /// The root shape of a constructor's instances, which learns how many inline slots they need.
    pub(crate) fn tracked_root_shape(&mut self, prototype: Gc<Object>) -> Managed<Shape> {
        self.root_shape(Some(prototype), Class::Plain, u8::MAX)
    }

    /// The shape of a plain object with just these properties, all inline: see [`Object::with_values`].
    pub fn literal_shape(&mut self, keys: &[PropertyKey]) -> Managed<Shape> {
        let prototype = self.intrinsic(Intrinsic::ObjectPrototype);
        let capacity = if keys.is_empty() { Object::DEFAULT_INLINE_CAPACITY } else { keys.len() as u8 };
        let root = self.root_shape(Some(prototype), Class::Plain, capacity);
        keys.iter().fold(root, |shape, &key| shape.with_property(self, key, Attributes::ALL))
    }
}
