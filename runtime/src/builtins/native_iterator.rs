//! The iterators whose `next` is native. They can be stepped without the result object, where
//! nothing would see it.

use super::{Intrinsic, array, keyed, string};
use crate::function::NativeFunction;
use crate::{JsResult, Value, Vm};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum NativeIterator {
    Array,
    Map,
    Set,
    String,
}

impl NativeIterator {
    /// The kind whose original `next` this is.
    pub fn with_next(function: Value) -> Option<NativeIterator> {
        Some(match function.cast::<NativeFunction>()?.origin?.0 {
            Intrinsic::ArrayIteratorPrototype => NativeIterator::Array,
            Intrinsic::MapIteratorPrototype => NativeIterator::Map,
            Intrinsic::SetIteratorPrototype => NativeIterator::Set,
            Intrinsic::StringIteratorPrototype => NativeIterator::String,
            _ => return None,
        })
    }

    /// The next value, until it is done.
    #[inline]
    pub(crate) fn step(self, vm: &mut Vm, iterator: Value) -> JsResult<Option<Value>> {
        match self {
            NativeIterator::Array => array::iterator::step(vm, iterator),
            NativeIterator::Map => keyed::iterator::step::<true>(vm, iterator),
            NativeIterator::Set => keyed::iterator::step::<false>(vm, iterator),
            NativeIterator::String => string::iterator::step(vm, iterator),
        }
    }

    /// Whether the next step neither throws nor runs JavaScript.
    #[inline]
    pub(crate) fn steps_plainly(self, iterator: Value) -> bool {
        match self {
            NativeIterator::Array => array::iterator::steps_plainly(iterator),
            NativeIterator::Map => keyed::iterator::is_iterator::<true>(iterator),
            NativeIterator::Set => keyed::iterator::is_iterator::<false>(iterator),
            NativeIterator::String => string::iterator::is_iterator(iterator),
        }
    }
}
