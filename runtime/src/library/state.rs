//! The one slot of the [`Vm`](crate::Vm) that belongs to the library.
#![allow(unsafe_code)]

use std::any::TypeId;

use crate::heap::{Trace, Tracer};

/// What the library needs on its hot paths, in a type that only the library knows. It is a root, so
/// a store into it needs no barrier. For anything else there is [`Vm::state`](crate::Vm::state).
pub struct LibraryState {
    /// The type of `data`. Asking `dyn Any` for it would be an indirect call at each access.
    type_id: TypeId,
    data: Box<dyn Trace>,
}

impl LibraryState {
    pub fn new<T: Trace + 'static>(data: T) -> LibraryState {
        LibraryState {
            type_id: TypeId::of::<T>(),
            data: Box::new(data),
        }
    }

    /// Panics unless it was made from a `T`.
    #[inline]
    pub fn get<T: 'static>(&self) -> &T {
        assert!(self.type_id == TypeId::of::<T>());
        // SAFETY: the box holds a `T`, as just checked.
        unsafe { &*(&raw const *self.data).cast() }
    }

    /// Panics unless it was made from a `T`.
    #[inline]
    pub fn get_mut<T: 'static>(&mut self) -> &mut T {
        assert!(self.type_id == TypeId::of::<T>());
        // SAFETY: the box holds a `T`, as just checked.
        unsafe { &mut *(&raw mut *self.data).cast() }
    }

    pub(crate) fn trace(&self, tracer: &mut Tracer<'_>) {
        self.data.trace(tracer);
    }
}
