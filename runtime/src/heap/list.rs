//! The `Vec` for values.
#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::Deref;

use super::{Gc, Trace, Tracer, Values};
use crate::object::PropertyKey;
use crate::{Value, Vm};

/// Types that are a [`Value`] bit for bit.
///
/// # Safety
/// Every `Self` must be a valid `Value` of the same size.
pub unsafe trait Item: Copy + Into<Value> {}

// SAFETY: trivially.
unsafe impl Item for Value {}
// SAFETY: a key is a transparent wrapper of a value.
unsafe impl Item for PropertyKey {}
// SAFETY: pointers are stored in values as they are.
unsafe impl<T> Item for Gc<T> {}

/// A growable list in the collected heap. As a local it keeps its items alive, which a `Vec` does
/// not.
pub struct List<T: Item = Value> {
    storage: Option<Gc<Values>>,
    length: usize,
    items: PhantomData<T>,
}

impl<T: Item> List<T> {
    pub const fn new() -> List<T> {
        List {
            storage: None,
            length: 0,
            items: PhantomData,
        }
    }

    pub fn with_capacity(vm: &mut Vm, capacity: usize) -> List<T> {
        let mut list = List::new();
        if capacity > 0 {
            list.storage = Some(Values::new(vm, Values::round_up(capacity)));
        }
        list
    }

    /// `items` may be in Rust's heap.
    pub fn from_slice(vm: &mut Vm, items: &[T]) -> List<T> {
        let mut list = List::new();
        vm.without_collecting(|vm| list.extend_from_slice(vm, items));
        list
    }

    #[inline]
    pub fn push(&mut self, vm: &mut Vm, item: T) {
        let storage = self.reserve(vm, 1);
        storage.set(vm, self.length, item.into());
        self.length += 1;
    }

    pub fn extend_from_slice(&mut self, vm: &mut Vm, items: &[T]) {
        self.reserve(vm, items.len());
        for &item in items {
            self.push(vm, item);
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let last = *self.last()?;
        self.length -= 1;
        Some(last)
    }

    pub fn truncate(&mut self, length: usize) {
        self.length = self.length.min(length);
    }

    #[inline]
    fn reserve(&mut self, vm: &mut Vm, additional: usize) -> Gc<Values> {
        let needed = self.length + additional;
        let storage = match self.storage {
            Some(storage) if storage.capacity() >= needed => return storage,
            Some(storage) => storage.resized(vm, Values::round_up(needed.max(self.length * 2))),
            None => Values::new(vm, Values::round_up(needed.max(7))),
        };
        self.storage = Some(storage);
        storage
    }
}

impl<T: Item> Default for List<T> {
    fn default() -> List<T> {
        List::new()
    }
}

impl<T: Item> Deref for List<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        let Some(storage) = &self.storage else {
            return &[];
        };
        // SAFETY: the first `length` values are `T`s, and only this list refers to them.
        unsafe { std::slice::from_raw_parts(storage.cells().as_ptr().cast(), self.length) }
    }
}

// SAFETY: the items lie in the storage, and each store into that runs the barrier.
unsafe impl<T: Item> Trace for List<T> {
    fn trace(&self, tracer: &mut Tracer<'_>) {
        self.storage.trace(tracer);
    }
}
