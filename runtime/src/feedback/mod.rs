//! Feedback: what the interpreter has seen at each operation, for its own caches and for the JIT.
//!
//! Slots hold what they have seen strongly, so that no decision depends on a collection.

mod call;
mod element;
mod failures;
mod global;
mod hints;
mod private;
mod property;
mod resolve;
mod shared;

use std::cell::Cell;

pub use call::{CallSlot, CallTarget, Callee};
pub use element::{ElementSlot, Seen};
pub use failures::Failures;
pub use global::resolve_global;
pub use hints::Hints;
pub use private::{Privacy, PrivateProfiles, Profile};
pub use property::{PropertySlot, shape_of};
pub use resolve::{AccessMode, Handler, Resolution, resolve, resolve_inherited};
pub(crate) use shared::SharedCache;
use tiderace_frontend::tree::{self, ConstantId, FunctionTree, Node, Op, SlotCounts};

use crate::heap::{ElementKind, Gc, Managed, Values};
use crate::object::{Array, Object, PropertyKey, Shape};
use crate::{Value, Vm, trace_fields};

#[derive(Default)]
pub struct FeedbackVector {
    /// It means nothing in the canonical empty vector, where there is no call count to relate it
    /// to.
    pub invocation_count: Cell<u32>,
    pub hints: Box<[Cell<Hints>]>,
    pub calls: Box<[CallSlot]>,
    pub properties: Box<[PropertySlot]>,
    pub elements: Box<[ElementSlot]>,
    pub literals: Box<[LiteralSlot]>,
    /// Set if one call site owns it.
    pub privacy: Option<Privacy>,
    /// The invocation count when one of its loops was last found hot.
    pub(crate) last_hot_invocation: Cell<u32>,
}

trace_fields!(FeedbackVector {
    calls,
    properties,
    elements,
    literals
});

#[derive(Default)]
struct CanonicalEmptyVector(Option<Managed<FeedbackVector>>);

trace_fields!(CanonicalEmptyVector { 0 });

impl FeedbackVector {
    pub(crate) fn new(
        vm: &mut Vm,
        tree: &FunctionTree,
        constants: &[Value],
    ) -> Managed<FeedbackVector> {
        if tree.slots == SlotCounts::default() {
            let mut canonical = vm.state_mut::<CanonicalEmptyVector>();
            return *canonical
                .0
                .get_or_insert_with(|| vm.manage(FeedbackVector::default()));
        }
        vm.manage(FeedbackVector::blank(tree, constants))
    }

    fn blank(tree: &FunctionTree, constants: &[Value]) -> FeedbackVector {
        fn defaults<T: Default>(count: u32) -> Box<[T]> {
            (0..count).map(|_| T::default()).collect()
        }
        let mut vector = FeedbackVector {
            hints: defaults(tree.slots.hints),
            calls: defaults(tree.slots.calls),
            properties: defaults(tree.slots.properties),
            elements: defaults(tree.slots.elements),
            literals: defaults(tree.slots.literals),
            ..FeedbackVector::default()
        };
        let set = AccessMode::Set {
            is_strict: tree.is_strict,
        };
        let mut name_slot = |slot: tree::PropertySlot, name: ConstantId, mode| {
            let name = constants[name.index()]
                .as_string()
                .expect("a name is a string constant");
            vector.properties[slot.index()] = PropertySlot::new(PropertyKey::from_atom(name), mode);
        };
        for &node in &tree.nodes {
            let Node::Op(op) = node else { continue };
            match op {
                Op::GetProperty { name, slot, .. }
                | Op::GetSuperProperty { name, slot, .. }
                | Op::LoadGlobal { name, slot, .. } => name_slot(slot, name, AccessMode::Get),
                Op::SetProperty { name, slot, .. } | Op::StoreGlobal { name, slot, .. } => {
                    name_slot(slot, name, set)
                }
                Op::DefineProperty { name, slot, .. } => name_slot(slot, name, AccessMode::Define),
                Op::SetElement { slot, .. } => vector.elements[slot.index()].mode = set,
                Op::DefineElement { slot, .. } => {
                    vector.elements[slot.index()].mode = AccessMode::Define
                }
                _ => {}
            }
        }
        vector
    }

    #[inline]
    pub(crate) fn count_invocation(&self) {
        self.invocation_count
            .update(|count| count.saturating_add(1));
    }
}

/// What an object or array literal has made.
#[derive(Default)]
pub struct LiteralSlot {
    pub shape: Cell<Option<Managed<Shape>>>,
    /// The widest kind that an array has started with.
    pub kind: Cell<Option<ElementKind>>,
}

trace_fields!(LiteralSlot { shape });

impl LiteralSlot {
    /// `keys` is the value of a `Constant::Keys`.
    #[inline]
    pub fn object_shape(&self, vm: &mut Vm, keys: Value) -> Managed<Shape> {
        self.shape.get().unwrap_or_else(|| {
            let keys = keys.cast::<Values>().map_or(&[][..], |keys| keys.cells());
            let keys: Vec<_> = keys
                .iter()
                .filter_map(|key| key.get().as_string())
                .map(PropertyKey::from_atom)
                .collect();
            let shape = vm.literal_shape(&keys);
            self.shape.set(Some(shape));
            vm.heap.promote(shape);
            shape
        })
    }

    #[inline]
    pub(crate) fn create_object(&self, vm: &mut Vm, keys: Value, values: &[Value]) -> Gc<Object> {
        let shape = self.object_shape(vm, keys);
        Object::with_values(vm, shape, values)
    }

    #[inline]
    pub(crate) fn create_array(&self, vm: &mut Vm, values: &[Value]) -> Gc<Array> {
        let array = Array::from_values(vm, values);
        self.kind
            .update(|kind| kind.max(Some(array.base.elements.get().kind())));
        array
    }
}
