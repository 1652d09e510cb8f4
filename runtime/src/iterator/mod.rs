//! The iterators whose `next` is native. They can be stepped without the result object, where
//! nothing would see it.

mod array;
mod keyed;
mod string;

pub(crate) use array::array_iterator_at;
pub use array::create_array_iterator;
pub(crate) use keyed::drain_collection;
pub use keyed::{create_keyed_iterator, remaining_entries};
pub use string::create_string_iterator;

use crate::library::Builtin;
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum NativeIterator {
    Array,
    Map,
    Set,
    String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum IterationKind {
    Keys,
    Values,
    Entries,
}

impl NativeIterator {
    /// The kind whose original `next` this is.
    #[inline]
    pub(crate) fn with_next(function: Value) -> Option<NativeIterator> {
        Some(match Builtin::of(function)? {
            Builtin::ArrayIteratorNext => NativeIterator::Array,
            Builtin::MapIteratorNext => NativeIterator::Map,
            Builtin::SetIteratorNext => NativeIterator::Set,
            Builtin::StringIteratorNext => NativeIterator::String,
            _ => return None,
        })
    }

    /// What the `next` method of this kind returns.
    #[inline]
    pub fn next(self, vm: &mut Vm, iterator: Value) -> JsResult<Value> {
        let value = self.step(vm, iterator)?;
        Ok(vm.iterator_result(value.unwrap_or_default(), value.is_none()))
    }

    /// The next value, until it is done.
    #[inline]
    pub(crate) fn step(self, vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
        match self {
            NativeIterator::Array => array::step(vm, iterator),
            NativeIterator::Map => keyed::step::<true>(vm, iterator),
            NativeIterator::Set => keyed::step::<false>(vm, iterator),
            NativeIterator::String => string::step(vm, iterator),
        }
    }

    /// Whether the next step neither throws nor runs JavaScript.
    #[inline]
    pub(crate) fn steps_plainly(self, vm: &Vm, iterator: Value) -> bool {
        match self {
            NativeIterator::Array => array::steps_plainly(vm, iterator),
            NativeIterator::Map => keyed::is_iterator::<true>(iterator),
            NativeIterator::Set => keyed::is_iterator::<false>(iterator),
            NativeIterator::String => string::is_iterator(iterator),
        }
    }
}
