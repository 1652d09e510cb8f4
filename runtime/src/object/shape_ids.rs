//! The numbers that stand for shapes in objects, caches and compiled code.
//!
//! The id of a dead shape is given to a later one. So whatever holds an id must trace it, or forget
//! it at each collection, and no decision or printed text may depend on its value.

use super::Shape;
use super::transitions::{Additions, Path};
use crate::Vm;
use crate::heap::{Managed, Survivors};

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
    /// The lowest id of an object's shape. On x86-64, code that compares with a lower one would be
    /// shorter.
    pub const FIRST_OBJECT: ShapeId = ShapeId(128);
}

/// Finds shapes by id, and holds them weakly.
#[repr(C)]
pub struct Shapes {
    /// The address of `table`'s first entry, for native code.
    pub base: usize,
    // Untraced: `sweep` removes the dead.
    table: Vec<Option<Managed<Shape>>>,
    // Untraced: no shape has these.
    free: Vec<ShapeId>,
    /// Those given out since the last collection: the only ones that a young collection can free.
    // Untraced: `sweep` empties it.
    recent: Vec<ShapeId>,
    roots_made: u32,
    pub(super) additions: Additions,
}

impl Shapes {
    pub(crate) fn new() -> Shapes {
        let table = vec![None; ShapeId::FIRST_OBJECT.0 as usize];
        Shapes {
            base: table.as_ptr() as usize,
            table,
            // The shapes of the primitives are made first, in this order.
            free: (ShapeId::STRING.0..=ShapeId::BOOLEAN.0)
                .rev()
                .map(ShapeId)
                .collect(),
            recent: Vec::new(),
            roots_made: 0,
            additions: Additions::default(),
        }
    }

    #[inline]
    pub(crate) fn get(&self, id: ShapeId) -> Managed<Shape> {
        self.table[id.0 as usize].expect("a shape outlives whatever holds its id")
    }

    /// A root lives as long as its prototype, so none is made twice, and their order is the same on
    /// every run.
    pub(super) fn path_for_new_root(&mut self) -> Path {
        self.roots_made = self.roots_made.wrapping_add(1);
        Path(self.roots_made)
    }

    pub(crate) fn bytes(&self) -> usize {
        self.table.capacity() * size_of::<Option<Managed<Shape>>>()
            + self.free.capacity() * size_of::<ShapeId>()
    }

    /// Frees the ids of the dead shapes, whose cells must not have been dropped yet.
    pub(crate) fn sweep(&mut self, survivors: &Survivors, is_full: bool) {
        let recent = std::mem::take(&mut self.recent);
        if !is_full {
            for id in recent {
                self.free_if_dead(id, survivors);
            }
            return;
        }
        // The lowest ids are given out first, so that the end of the table comes free.
        self.free.clear();
        for id in (ShapeId::FIRST_OBJECT.0..self.table.len() as u32)
            .rev()
            .map(ShapeId)
        {
            if self.table[id.0 as usize].is_none() {
                self.free.push(id);
            } else {
                self.free_if_dead(id, survivors);
            }
            if self.free.last() == Some(&id) && id.0 as usize + 1 == self.table.len() {
                self.free.pop();
                self.table.pop();
            }
        }
        self.table.shrink_to(2 * self.table.len());
        self.free.shrink_to(2 * self.free.len());
        self.base = self.table.as_ptr() as usize;
    }

    fn free_if_dead(&mut self, id: ShapeId, survivors: &Survivors) {
        if let Some(dead) = self.table[id.0 as usize].take_if(|shape| !survivors.contains(*shape)) {
            dead.leave_parent(survivors);
            self.free.push(id);
        }
    }

    fn take_id(&mut self) -> ShapeId {
        if let Some(id) = self.free.pop() {
            return id;
        }
        self.table.push(None);
        self.base = self.table.as_ptr() as usize;
        ShapeId(self.table.len() as u32 - 1)
    }
}

impl Vm {
    #[inline]
    pub fn shape(&self, id: ShapeId) -> Managed<Shape> {
        self.shapes.get(id)
    }

    /// Gives `shape` an id and a cell, without collecting.
    pub(crate) fn add_shape(&mut self, mut shape: Shape) -> Managed<Shape> {
        let id = self.shapes.take_id();
        shape.id = id;
        self.heap.note_external_bytes(size_of::<Shape>());
        let shape = self.without_collecting(|vm| vm.manage(shape));
        self.shapes.table[id.0 as usize] = Some(shape);
        self.shapes.recent.push(id);
        shape
    }
}
