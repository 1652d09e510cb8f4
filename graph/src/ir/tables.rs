//! What is too large to fit in an operator. The operator holds an id, which indexes a table here.

use std::ops::{Index, IndexMut};
use std::sync::Arc;

use smallvec::SmallVec;
use tiderace_frontend::tree::{CallSlot, FunctionTree, NodeId, Reg};
use tiderace_runtime::Value;
use tiderace_runtime::feedback::FeedbackVector;
use tiderace_runtime::function::FunctionData;
use tiderace_runtime::heap::Managed;
use tiderace_runtime::object::{PropertyKey, ShapeId};
use tiderace_runtime::stack::FrameKind;

use super::{Field, Type};
use crate::inlining::SiteKind;

pub trait Entry {
    type Id;

    fn add_to(self, tables: &mut Tables) -> Self::Id;
}

macro_rules! tables {
    ($($table:ident: $id:ident => $entry:ty,)*) => {
        #[derive(Clone, Default)]
        pub struct Tables { $(pub $table: Vec<$entry>),* }

        $(
            #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
            pub struct $id(pub u32);

            impl Entry for $entry {
                type Id = $id;

                fn add_to(self, tables: &mut Tables) -> $id {
                    tables.$table.push(self);
                    $id(tables.$table.len() as u32 - 1)
                }
            }

            impl Index<$id> for Tables {
                type Output = $entry;

                fn index(&self, id: $id) -> &$entry {
                    &self.$table[id.0 as usize]
                }
            }

            impl IndexMut<$id> for Tables {
                fn index_mut(&mut self, id: $id) -> &mut $entry {
                    &mut self.$table[id.0 as usize]
                }
            }
        )*
    };
}

tables! {
    frames: FrameId => InlineFrame,
    places: Origin => Place,
    states: StateId => StateLayout,
    sites: SiteId => Site,
    layouts: LayoutId => Layout,
    shape_sets: ShapesId => Shapes,
    switches: SwitchId => SwitchTable,
    keys: KeyId => Key,
}

impl Tables {
    pub fn add<T: Entry>(&mut self, entry: T) -> T::Id {
        entry.add_to(self)
    }

    pub(crate) fn is_double_field(&self, field: Field) -> bool {
        match field {
            Field::Inline(_, key) | Field::Overflow(_, key) => self[key].is_double_field,
            _ => false,
        }
    }
}

/// The function that is being compiled, which comes first, or one copy of an inlined one.
#[derive(Clone)]
pub struct InlineFrame {
    pub(crate) function: Value,
    pub(crate) feedback: Value,
    pub tree: Arc<FunctionTree>,
    pub kind: FrameKind,
    /// The call that it was inlined at.
    pub caller: Option<Origin>,
}

/// Only the engine's thread may call these.
impl InlineFrame {
    pub fn function(&self) -> Managed<FunctionData> {
        self.function.cast().expect("a frame holds its function")
    }

    pub fn feedback(&self) -> Managed<FeedbackVector> {
        self.feedback.cast().expect("a frame holds its vector")
    }
}

/// An operation in a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Place {
    pub frame: FrameId,
    pub operation: NodeId,
}

/// What the values of a `FrameState` mean. Registers that it does not list are `undefined`.
#[derive(Clone)]
pub struct StateLayout {
    pub place: Place,
    /// The operation is waiting for a result or an exception, and is not to be done again.
    pub is_in_call: bool,
    /// This frame or one of its callers would catch an exception from the operation.
    pub is_in_try: bool,
    pub registers: Box<[Reg]>,
}

#[derive(Clone, Copy)]
pub struct Site {
    pub place: Place,
    pub kind: SiteKind,
    /// An accessor has none.
    pub slot: Option<CallSlot>,
    pub accessor: Option<Accessor>,
    /// The slot has seen `call`, `apply` or a bound function, and not the target that the node now
    /// has.
    pub is_forwarded: bool,
}

/// What the builder knows of the call of a getter or a setter.
#[derive(Clone, Copy)]
pub struct Accessor {
    /// Only the engine's thread may read its text.
    pub key: PropertyKey,
    /// The function that the target has been tested to be a closure of.
    pub literal: Option<Value>,
}

/// The key of a property.
#[derive(Clone, Copy)]
pub struct Key {
    pub value: Value,
    /// Its slots may hold a number that is not canonical.
    pub is_double_field: bool,
}

/// A cell of `size` bytes. The fields that are not listed are zero.
#[derive(Clone, PartialEq)]
pub struct Layout {
    pub size: usize,
    pub ty: Type,
    pub fields: Vec<Field>,
}

#[derive(Clone, PartialEq)]
pub struct Shapes {
    pub ids: SmallVec<[ShapeId; 4]>,
    /// The type of a value with one of these shapes.
    pub ty: Type,
}

/// Each value with its arm, in ascending order.
#[derive(Clone)]
pub struct SwitchTable {
    pub cases: Vec<(i32, u32)>,
}

impl SwitchTable {
    /// Arm 0 is the default.
    pub fn arm_of(&self, value: i32) -> u32 {
        match self.cases.iter().find(|&&(case, _)| case == value) {
            Some(&(_, arm)) => arm,
            None => 0,
        }
    }
}
