//! The layout of a context, the cell that holds the variables which closures capture.
//!
//! A context is a run of [`Values`]: first its parent, then one value for each of its slots. The
//! front end numbers the slots from 0, and everything that turns a slot into an index asks here.

use crate::heap::{Gc, Values};
use crate::{Value, Vm};

/// The index of the enclosing context.
pub const PARENT_INDEX: usize = 0;

/// The index of the variable in `slot`.
#[inline(always)]
pub const fn index_of(slot: u32) -> usize {
    PARENT_INDEX + 1 + slot as usize
}

/// How many values a context with `slot_count` slots has.
#[inline(always)]
pub const fn capacity_for(slot_count: u32) -> usize {
    index_of(slot_count)
}

/// A context whose slots hold holes.
#[inline(always)]
pub fn create(vm: &mut Vm, parent: Value, slot_count: u32) -> Gc<Values> {
    let context = Values::new(vm, capacity_for(slot_count));
    context.cells()[PARENT_INDEX].init(context, parent);
    context
}
