//! The parts of cells that compiled code reads and writes. Two different fields never alias.

use std::mem::offset_of;

use tiderace_runtime::coroutine::Coroutine;
use tiderace_runtime::function::Closure;
use tiderace_runtime::heap::{Header, Values};
use tiderace_runtime::object::{Array, Object, Property, TypedArray};
use tiderace_runtime::string::JsString;
use tiderace_runtime::{Value, context};

use super::{KeyId, Rep, Type};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Field {
    Shape,
    CellKind,
    /// Given when an object is allocated. No node loads it.
    Flags,
    ElementKind,
    Capacity,
    Slots,
    Elements,
    /// A property in the object itself, by its index and its key.
    Inline(u32, KeyId),
    /// A property in the object's `Slots`.
    Overflow(u32, KeyId),
    /// Given when storage is allocated. `LoadElement` reads it.
    Element(u32),
    /// The halves of an accessor, in the pair that its property holds.
    Getter,
    Setter,
    /// Unsigned.
    ArrayLength,
    StringLength,
    TypedData,
    TypedLength,
    TypedBuffer,
    /// It is 0 once the buffer is detached.
    BufferLength,
    ContextParent,
    ContextSlot(u32),
    ClosureData,
    ClosureContext,
    InstanceShape,
    CoroutineState,
    CoroutineMode,
    CoroutineClosure,
    CoroutineDetails,
    SavedRegister(u32),
}

impl Field {
    /// The offset, the size in bytes and the representation.
    fn place(self) -> (usize, usize, Rep) {
        let value = |offset: usize| (offset, size_of::<Value>(), Rep::Tagged);
        let stored = |index: usize| value(size_of::<Values>() + index * size_of::<Value>());
        match self {
            Field::Shape | Field::Capacity => (offset_of!(Header, word), 4, Rep::Int32),
            Field::CellKind => (offset_of!(Header, kind), 1, Rep::Int32),
            Field::Flags | Field::ElementKind => (offset_of!(Header, flags), 1, Rep::Int32),
            Field::Slots => value(offset_of!(Object, slots)),
            Field::Elements => value(offset_of!(Object, elements)),
            Field::Inline(index, _) => {
                value(size_of::<Object>() + index as usize * size_of::<Value>())
            }
            Field::Overflow(index, _) | Field::Element(index) => stored(index as usize),
            Field::Getter => stored(Property::GETTER_INDEX),
            Field::Setter => stored(Property::SETTER_INDEX),
            Field::ArrayLength => (offset_of!(Array, length), 4, Rep::Int32),
            Field::StringLength => (offset_of!(JsString, length), 4, Rep::Int32),
            Field::TypedData => (offset_of!(TypedArray, data), 8, Rep::Word),
            Field::TypedLength => (offset_of!(TypedArray, fixed_length), 8, Rep::Word),
            Field::TypedBuffer => value(offset_of!(TypedArray, buffer)),
            Field::BufferLength => (
                tiderace_runtime::object::ArrayBuffer::length_offset(),
                8,
                Rep::Word,
            ),
            Field::ContextParent => stored(context::PARENT_INDEX),
            Field::ContextSlot(index) => stored(context::index_of(index)),
            Field::ClosureData => value(offset_of!(Closure, data)),
            Field::ClosureContext => value(offset_of!(Closure, context)),
            Field::InstanceShape => (offset_of!(Closure, instance_shape), 4, Rep::Int32),
            Field::CoroutineState => (offset_of!(Coroutine, state), 4, Rep::Int32),
            Field::CoroutineMode => (offset_of!(Coroutine, mode), 4, Rep::Int32),
            Field::CoroutineClosure => value(offset_of!(Coroutine, closure)),
            Field::CoroutineDetails => value(offset_of!(Coroutine, details)),
            Field::SavedRegister(index) => {
                value(size_of::<Coroutine>() + index as usize * size_of::<Value>())
            }
        }
    }

    pub fn offset(self) -> usize {
        self.place().0
    }

    pub fn size(self) -> usize {
        self.place().1
    }

    pub fn rep(self) -> Rep {
        self.place().2
    }

    pub fn is_immutable(self) -> bool {
        use Field::*;
        matches!(
            self,
            CellKind
                | Capacity
                | Getter
                | Setter
                | StringLength
                | TypedData
                | TypedLength
                | TypedBuffer
                | ContextParent
                | ClosureData
                | ClosureContext
                | CoroutineClosure
                | CoroutineDetails
        )
    }

    pub(super) fn ty(self) -> Type {
        match self {
            Field::Slots | Field::Elements | Field::ClosureData => Type::INTERNAL,
            Field::ContextSlot(_) | Field::SavedRegister(_) | Field::Element(_) => Type::ANY,
            Field::CoroutineClosure => Type::CLOSURE,
            _ => Type::VALUE,
        }
    }
}
