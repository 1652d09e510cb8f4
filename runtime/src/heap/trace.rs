//! [`Trace`]: how data tells the collector which cells it refers to.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::VecDeque;

use super::{Survivors, Tracer};

/// Data that may refer to cells. Use [`trace_fields!`](crate::trace_fields) to implement it.
pub trait Trace {
    fn trace(&self, tracer: &mut Tracer<'_>);

    /// Drops references to the dead. It runs after marking, if `trace` called
    /// [`Tracer::request_sweep`].
    fn sweep_weak(&self, _survivors: &Survivors) {}
}

/// Implements [`Trace`] by tracing the listed fields: `trace_fields!(Pair { left, right });`.
#[macro_export]
macro_rules! trace_fields {
    ($type:ty { $($field:tt),* }) => {
        impl $crate::heap::Trace for $type {
            fn trace(&self, _tracer: &mut $crate::heap::Tracer<'_>) {
                $($crate::heap::Trace::trace(&self.$field, _tracer);)*
            }
        }
    };
}

impl<T: Trace + Copy> Trace for Cell<T> {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.get().trace(tracer);
    }
}

impl<T: Trace> Trace for RefCell<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        // SAFETY: whoever holds a borrow is stopped in an allocation, and the data is only read.
        unsafe { &*self.as_ptr() }.trace(tracer);
    }

    fn sweep_weak(&self, survivors: &Survivors) {
        // SAFETY: as above.
        unsafe { &*self.as_ptr() }.sweep_weak(survivors);
    }
}

impl<T: Trace> Trace for OnceCell<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.get().into_iter().for_each(|data| data.trace(tracer));
    }
}

impl<T: Trace + ?Sized> Trace for Box<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        (**self).trace(tracer);
    }
}

impl<A: Trace, B: Trace> Trace for (A, B) {
    #[inline]
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.0.trace(tracer);
        self.1.trace(tracer);
    }
}

macro_rules! trace_items {
    ($($collection:ty),*) => {$(
        impl<T: Trace> Trace for $collection {
            #[inline]
            fn trace(&self, tracer: &mut Tracer<'_>) {
                self.iter().for_each(|item| item.trace(tracer));
            }
        }
    )*};
}

trace_items!([T], Vec<T>, VecDeque<T>, Option<T>);
